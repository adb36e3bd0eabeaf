#include "export/marks.h"

static int compare_spans(const void *left, const void *right)
{
    const struct trace_count_span *a = left, *b = right;
    return a->thread != b->thread ? larger_first(b->thread, a->thread)
                                  : larger_first(b->count.function, a->count.function);
}

struct untimed marks_untimed(const struct selection *selection)
{
    struct untimed untimed = untimed_find(selection);
    struct trace_count_span *rows = ARRAY_RESERVE(untimed.rows, 1);
    qsort(rows, untimed.rows.count, sizeof *rows, compare_spans);
    size_t count = 0;
    for (size_t i = 0; i < untimed.rows.count; i++) {
        if (count && compare_spans(&rows[count - 1], &rows[i]) == 0) {
            rows[count - 1].count.calls += rows[i].count.calls;
            rows[count - 1].end_ns = MAX(rows[count - 1].end_ns, rows[i].end_ns);
        } else {
            rows[count++] = rows[i];
        }
    }
    untimed.rows.count = count;
    for (size_t i = 0; i < count; i++)
        rows[i].end_ns =
            MIN(MAX(rows[i].end_ns, selection->trace->threads.items[rows[i].thread].end_ns),
                selection_end_ns(selection));
    return untimed;
}
