#include "present/cell.h"

#include <inttypes.h>

#include "analysis/names.h"
#include "base/text.h"

struct cell cell_share(uint64_t part, uint64_t whole)
{
    return (struct cell){CELL_SHARE, .real = whole ? (double)part / (double)whole : 0};
}

struct cell cell_calls(const struct trace_function *function, uint64_t calls)
{
    return cell_if(function_is_counted(function), cell_count(calls));
}

struct cell cell_path_calls(const struct trace_function *function, uint64_t calls, bool estimated)
{
    struct cell cell = cell_calls(function, calls);
    cell.estimated = estimated && cell.type == CELL_COUNT;
    return cell;
}

void cell_write(struct cell cell, bool json)
{
    switch (cell.type) {
    case CELL_UNKNOWN:
        fputs(json ? "null" : "", stdout);
        break;
    case CELL_TEXT:
        (json ? text_write_json : text_write_csv)(stdout, cell.text);
        break;
    case CELL_COUNT:
    case CELL_ID:
    case CELL_DURATION:
        printf("%" PRIu64, cell.number);
        break;
    case CELL_BOOL:
        fputs(cell.number ? "true" : "false", stdout);
        break;
    case CELL_SHARE:
    case CELL_REAL:
        printf("%.6f", cell.real);
        break;
    case CELL_COUNT_CHANGE:
    case CELL_DURATION_CHANGE:
        printf("%" PRId64, cell.change);
        break;
    }
}

char *cell_for_people(struct cell cell)
{
    const char *sign = cell.change > 0 ? "+" : cell.change < 0 ? "-" : "";
    uint64_t size = cell.change < 0 ? -cell.number : cell.number;
    switch (cell.type) {
    case CELL_TEXT:
        return text_printable(cell.text);
    case CELL_COUNT:
        return memory_format("%s%s", cell.estimated ? "~" : "", text_count(cell.number).text);
    case CELL_ID:
        return memory_format("%" PRIu64, cell.number);
    case CELL_BOOL:
        return memory_format("%s", cell.number ? "yes" : "no");
    case CELL_DURATION:
        return memory_format("%s%s", cell.unresolved ? "~" : "",
                             text_duration((double)cell.number).text);
    case CELL_SHARE:
        return memory_format("%.1f%%", cell.real * 100);
    case CELL_REAL:
        return memory_format(cell.real < 100 ? "%.3g" : "%.0f", cell.real);
    case CELL_COUNT_CHANGE:
        return memory_format("%s%s", sign, text_count(size).text);
    case CELL_DURATION_CHANGE:
        return memory_format("%s%s", sign, text_duration((double)size).text);
    default:
        return memory_format("-");
    }
}
