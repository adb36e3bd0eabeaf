#include "cli/report_lines.h"

#include "base/text.h"
#include "present/table.h"

void report_lines_print(const struct selection *selection, const struct profile *profile,
                        const struct lines *lines, size_t count)
{
    static const struct column columns[] = {
        {"name"},
        {"file"},
        {"line"},
        {"share", "CPU share"},
        {"cpu_exclusive_ns", "Excl CPU"},
        {"function_share", "Of function", 1},
        {"samples", "Samples", 2},
        {NULL, "Line", 0, true},
        {NULL, "Function", 0, true},
    };
    struct table table = table_begin(selection, "lines", columns, COUNT_OF(columns));
    bool lacks_line = false;
    for (const struct line_row *row = lines->items; row < lines->items + count; row++) {
        const struct trace_function *function = &selection->trace->functions.items[row->function];
        char *place = row->line ? memory_format("%s:%u", text_base_name(row->file), row->line)
                                : memory_format("-");
        struct cell cells[] = {
            cell_text(function->name),
            cell_text(row->file),
            cell_if(row->line, cell_id(row->line)),
            cell_share(row->ns, profile->total.cpu),
            cell_duration(row->ns),
            cell_share(row->ns, row->function_ns),
            cell_count(row->samples),
            cell_text(place),
            cell_text(output_function(function, 0, "", "")),
        };
        table_add(&table, cells, STYLE_PLAIN);
        lacks_line |= !row->line;
        free(place);
    }
    table_end(&table);
    output_note("Each function's own time is split as its samples fell.%s",
                lacks_line ? " A row with no line had no sample, or no debug information." : "");
}
