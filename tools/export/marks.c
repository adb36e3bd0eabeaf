#include "export/marks.h"

static int compare_rows(const void *left, const void *right)
{
    const struct untimed_row *a = left, *b = right;
    return a->thread != b->thread ? larger_first(b->thread, a->thread)
                                  : larger_first(b->function, a->function);
}

struct untimed marks_untimed(const struct selection *selection)
{
    struct untimed untimed = untimed_find(selection);
    struct untimed_row *rows = ARRAY_RESERVE(untimed.rows, 1);
    qsort(rows, untimed.rows.count, sizeof *rows, compare_rows);
    size_t count = 0;
    for (size_t i = 0; i < untimed.rows.count; i++) {
        if (count && compare_rows(&rows[count - 1], &rows[i]) == 0)
            rows[count - 1].calls += rows[i].calls;
        else
            rows[count++] = rows[i];
    }
    untimed.rows.count = count;
    return untimed;
}
