#include "present/table.h"

#include <errno.h>
#include <string.h>

#include "base/scratch.h"
#include "base/text.h"
#include "present/json.h"
#include "present/markdown.h"
#include "present/message.h"

enum { GAP = 2, COMFORTABLE_TEXT = 28, SHORTEST_TEXT = 8, HEADING_ROW = 0xff };
enum { BATCH_SIZE = 1 << 20 };

/* For table_notes(). */
static double marked_resolution_ns;
static bool has_marked_count;
static char dropped_titles[256];

struct cell table_time(const struct table *table, uint64_t ns, uint64_t calls)
{
    return (struct cell){CELL_DURATION, .number = ns,
                         .unresolved = (double)ns < table->resolution_ns * (double)calls};
}

struct cell table_cpu_time(const struct table *table, struct times times, uint64_t calls)
{
    struct cell cell = table_time(table, times.wall, calls);
    cell.number = times.cpu;
    return cell;
}

void table_open_object(const struct table *table, const struct cell *cells)
{
    json_open(NULL, '{');
    for (size_t i = 0; i < table->count; i++) {
        if (table->columns[i].key) {
            json_key(table->columns[i].key);
            cell_write(cells[i], true);
        }
    }
}

static void write_csv_row(const struct table *table, const struct cell *cells)
{
    const char *separator = "";
    for (size_t i = 0; i < table->count; i++) {
        if (table->columns[i].key) {
            fputs(separator, stdout);
            cell_write(cells[i], false);
            separator = ",";
        }
    }
    putchar('\n');
}

static void write_markdown_row(const struct table *table, const struct cell *cells,
                               enum style style)
{
    for (size_t i = 0; i < table->count; i++) {
        if (!table->columns[i].title)
            continue;
        char *text = cell_for_people(cells[i]), *fitted = output_fit(text, SIZE_MAX);
        const char *mark = style == STYLE_BAD && *text ? "**" : "";
        printf("| %s", mark);
        (table->columns[i].is_text && style != STYLE_BOLD ? markdown_code : markdown_text)(fitted);
        printf("%s ", mark);
        if (cells[i].unresolved)
            marked_resolution_ns = table->resolution_ns;
        free(fitted);
        free(text);
    }
    puts("|");
}

static void write_markdown_rule(const struct table *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->columns[i].title)
            fputs(table->columns[i].is_text ? "|---" : "|--:", stdout);
    puts("|");
}

static void set_rows_aside(struct table *table)
{
    struct bytes *rows = &table->rows;
    if (fwrite(&rows->count, sizeof rows->count, 1, table->earlier_rows) != 1 ||
        fwrite(rows->items, 1, rows->count, table->earlier_rows) != rows->count ||
        fflush(table->earlier_rows) != 0)
        die("cannot write a temporary file for so long a table: %s. Give --limit or --format csv.",
            strerror(errno));
    rows->count = 0;
}

static void keep_text_row(struct table *table, const struct cell *cells, enum style style)
{
    if (table->rows.count > BATCH_SIZE &&
        (table->earlier_rows || (table->earlier_rows = scratch_open())))
        set_rows_aside(table);
    bytes_add_number(&table->rows, style);
    for (size_t i = 0; i < table->count; i++) {
        if (!table->columns[i].title)
            continue;
        char *text = cell_for_people(cells[i]);
        size_t width = text_width(text);
        table->widths[i] = MAX(table->widths[i], width);
        if (cells[i].unresolved)
            marked_resolution_ns = table->resolution_ns;
        has_marked_count |= cells[i].estimated;
        bytes_add_text(&table->rows, text);
        free(text);
    }
}

void table_add(struct table *table, const struct cell *cells, enum style style)
{
    if (output_format == FORMAT_TEXT) {
        keep_text_row(table, cells, style);
    } else if (output_format == FORMAT_MARKDOWN) {
        write_markdown_row(table, cells, style);
    } else if (output_format == FORMAT_CSV) {
        write_csv_row(table, cells);
    } else {
        table_open_object(table, cells);
        json_close();
    }
}

void table_add_heading(struct table *table, const char *heading)
{
    if (output_format != FORMAT_TEXT)
        return;
    bytes_add_number(&table->rows, HEADING_ROW);
    bytes_add_text(&table->rows, heading);
}

struct table table_begin(const struct selection *selection, const char *key,
                         const struct column *columns, size_t count)
{
    struct table table = {.count = count, .resolution_ns = selection_resolution_ns(selection)};
    struct cell heading[TABLE_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < count; i++) {
        table.columns[i] = columns[i];
        heading[i] = cell_text(output_is_prose() ? columns[i].title : columns[i].key);
    }
    if (output_format == FORMAT_JSON)
        json_open(key, '[');
    else
        table_add(&table, heading, STYLE_BOLD);
    if (output_format == FORMAT_MARKDOWN)
        write_markdown_rule(&table);
    return table;
}

/* The width of a line, if no text were wider than `text_limit`. A dropped column has width 0. */
static size_t line_width(const struct table *table, size_t text_limit)
{
    size_t width = 0;
    for (size_t i = 0; i < table->count; i++)
        if (table->widths[i])
            width += (width ? GAP : 0) +
                     MIN(table->widths[i], table->columns[i].is_text ? text_limit : SIZE_MAX);
    return width;
}

static bool drop_column(struct table *table)
{
    const struct column *chosen = NULL;
    for (size_t i = 0; i < table->count; i++)
        if (table->widths[i] && table->columns[i].drop > (chosen ? chosen->drop : 0))
            chosen = &table->columns[i];
    if (!chosen)
        return false;
    table->widths[chosen - table->columns] = 0;
    size_t used = strlen(dropped_titles);
    if (!strstr(dropped_titles, chosen->title))
        snprintf(dropped_titles + used, sizeof dropped_titles - used, "%s%s", used ? ", " : "",
                 chosen->title);
    return true;
}

/* Returns the width to which text is shortened. */
static size_t fit(struct table *table, size_t width)
{
    if (line_width(table, SIZE_MAX) <= width)
        return SIZE_MAX;
    while (line_width(table, COMFORTABLE_TEXT) > width && drop_column(table))
        continue;
    size_t limit = width;
    while (limit > SHORTEST_TEXT && line_width(table, limit) > width)
        limit--;
    return limit;
}

/* Where rows go once they are laid out. */
struct layout {
    size_t text_limit;
    void (*take)(void *context, enum style style, const char *line);
    void *context;
    struct bytes line;
};

static void lay_out_row(const struct table *table, struct scanner *rows, struct layout *layout)
{
    enum { WIDEST_PADDED = 80 }; /* so that one long name does not stretch every row */
    size_t spaces = 0, text_limit = layout->text_limit;
    layout->line.count = 0;
    for (size_t i = 0; i < table->count; i++) {
        const char *text = table->columns[i].title ? scan_text(rows) : NULL;
        if (!text || !table->widths[i])
            continue;
        bool is_text = table->columns[i].is_text;
        char *fitted = is_text ? output_fit(text, text_limit) : NULL;
        text = is_text ? fitted : text;
        size_t width = MIN(table->widths[i], is_text ? MIN(text_limit, WIDEST_PADDED) : SIZE_MAX);
        size_t padding = width - MIN(text_width(text), width);
        spaces += is_text ? 0 : padding;
        if (*text) {
            bytes_print(&layout->line, "%*s%s", (int)spaces, "", text);
            spaces = 0;
        }
        spaces += GAP + (is_text ? padding : 0);
        free(fitted);
    }
    bytes_add_text(&layout->line, "");
}

static void print_line(void *unused, enum style style, const char *line)
{
    (void)unused;
    printf("%s%s%s\n", style ? output_style(style) : "", line,
           style ? output_style(STYLE_PLAIN) : "");
}

static void lay_out_batch(const struct table *table, struct layout *layout)
{
    struct scanner rows = {table->rows.items, table->rows.items + table->rows.count, false};
    while (rows.at < rows.end) {
        uint64_t style = scan_number(&rows);
        if (style == HEADING_ROW) {
            const char *heading = scan_text(&rows);
            output_gap();
            if (*heading)
                output_line(STYLE_BOLD, "%s", heading);
        } else {
            lay_out_row(table, &rows, layout);
            layout->take(layout->context, (enum style)style, (const char *)layout->line.items);
        }
    }
}

static void lay_out_rows(struct table *table, struct layout *layout)
{
    FILE *file = table->earlier_rows;
    if (!file) {
        lay_out_batch(table, layout);
        return;
    }
    set_rows_aside(table);
    struct bytes *rows = &table->rows; /* which has held each batch, and so has room */
    bool is_read = fseek(file, 0, SEEK_SET) == 0;
    while (is_read && fread(&rows->count, sizeof rows->count, 1, file) == 1)
        if ((is_read = fread(rows->items, 1, rows->count, file) == rows->count))
            lay_out_batch(table, layout);
    if (!is_read || ferror(file))
        die("cannot read a temporary file: %s.", strerror(errno));
    fclose(file);
}

void table_end_in_lines(struct table *table, size_t width,
                        void (*take)(void *context, enum style style, const char *line),
                        void *context)
{
    struct layout layout = {fit(table, width), take, context};
    lay_out_rows(table, &layout);
    free(layout.line.items);
    free(table->rows.items);
}

void table_end(struct table *table)
{
    if (output_format == FORMAT_JSON)
        json_close();
    if (output_format == FORMAT_TEXT)
        table_end_in_lines(table, output_width(), print_line, NULL);
    if (output_format == FORMAT_MARKDOWN)
        putchar('\n');
}

void table_notes(void)
{
    if (marked_resolution_ns > 0)
        output_note("~ marks times from calls shorter than the clock's resolution, %s.",
                    text_duration(MAX(marked_resolution_ns, 1)).text);
    if (has_marked_count)
        output_note("~ marks estimated calls: the trace cannot be sure who made them. A "
                    "function's own count is exact.");
    if (*dropped_titles)
        output_note("A wider terminal, or a pipe, also shows: %s.", dropped_titles);
}
