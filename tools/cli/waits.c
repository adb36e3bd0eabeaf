#include "cli/waits.h"

#include "base/text.h"
#include "present/table.h"

enum {
    SUMMARY_ROWS = 5,
    CALL_ROWS = 3,
    NOTABLE_PART = 20, /* a wait is worth a line if it is this part of the whole */
    /* A report reads a larger trace only once. */
    SUMMARY_CALL_LIMIT = 20000000,
};

static const struct trace_function *function_at(const struct selection *selection, uint32_t index)
{
    return &selection->trace->functions.items[index];
}

/* The caller frees it. */
static char *describe(const struct selection *selection, const struct wait_row *row)
{
    if (row->library_call == NO_FUNCTION)
        return memory_format("%s", row->seen ? row->seen : "(preempted, or too brief to see)");
    const char *name = function_at(selection, row->library_call)->short_name;
    return row->seen ? memory_format("%s: %s", name, row->seen) : memory_format("%s", name);
}

void waits_print_table(const struct selection *selection, const struct waits *waits, size_t count)
{
    static const struct column columns[] = {
        {"function"},
        {"library_call"},
        {"waited_for"},
        {"off_cpu_ns", "Off CPU"},
        {"calls", "Calls", 1},
        {NULL, "Function", 0, true},
        {NULL, "Waited for", 0, true},
    };
    struct table table = table_begin(selection, "waits", columns, COUNT_OF(columns));
    for (const struct wait_row *row = waits->rows.items; row < waits->rows.items + count; row++) {
        bool is_library = row->library_call != NO_FUNCTION;
        char *text = describe(selection, row);
        struct cell cells[] = {
            cell_text(function_at(selection, row->function)->name),
            cell_if(is_library,
                    cell_text(is_library ? function_at(selection, row->library_call)->name : "")),
            cell_if(row->seen, cell_text(row->seen ? row->seen : "")),
            cell_duration(row->ns),
            cell_count(row->calls),
            cell_text(output_function(function_at(selection, row->function), 0, "", "")),
            cell_text(text),
        };
        table_add(&table, cells, STYLE_PLAIN);
        free(text);
    }
    table_end(&table);
}

static bool is_notable(uint64_t ns, uint64_t wall_ns)
{
    return ns && ns >= wall_ns / NOTABLE_PART;
}

/* Puts first those that are known and notable, and returns how many of them to show. */
static size_t pick(struct waits *waits, uint64_t wall_ns, size_t most)
{
    size_t count = 0;
    for (struct wait_row *row = waits->rows.items; row < waits->rows.items + waits->rows.count;
         row++) {
        if (count == most || !wait_is_known(row) || !is_notable(row->ns, wall_ns))
            continue;
        struct wait_row picked = *row;
        *row = waits->rows.items[count];
        waits->rows.items[count++] = picked;
    }
    return count;
}

static uint64_t off_cpu(struct times times)
{
    return times.wall - MIN(times.cpu, times.wall);
}

void waits_print_summary(const struct selection *selection, struct times total)
{
    if (output_format == FORMAT_CSV || !selection->trace->has_waits ||
        !is_notable(off_cpu(total), total.wall))
        return;
    if (selection->trace->calls > SUMMARY_CALL_LIMIT) {
        if (output_format == FORMAT_TEXT)
            output_note("%s was spent off the CPU. --by wait says what was waited for.",
                        text_duration((double)off_cpu(total)).text);
        return;
    }
    struct waits waits = waits_find(selection);
    size_t count = pick(&waits, total.wall, SUMMARY_ROWS);
    if (count && output_format == FORMAT_TEXT) {
        output_gap();
        output_line(STYLE_PLAIN, "The longest waits (--by wait lists all):");
    }
    if (count)
        waits_print_table(selection, &waits, count);
    waits_free(&waits);
}

void waits_print_in_call(const struct selection *selection, uint64_t id, uint64_t start_ns,
                         uint64_t end_ns, struct times duration)
{
    if (!is_notable(off_cpu(duration), duration.wall))
        return;
    struct waits waits = waits_find_in_call(selection, id, start_ns, end_ns);
    size_t count = pick(&waits, duration.wall, CALL_ROWS);
    if (count && output_format == FORMAT_JSON)
        waits_print_table(selection, &waits, count);
    for (size_t i = 0; i < count && output_format == FORMAT_TEXT; i++) {
        const struct wait_row *row = &waits.rows.items[i];
        char *text = describe(selection, row);
        char *name = output_marked_name(function_at(selection, row->function), 0);
        output_line(STYLE_PLAIN, "Waited %s in %s for %s", text_duration((double)row->ns).text,
                    name, text);
        free(name);
        free(text);
    }
    waits_free(&waits);
}
