#include "export/marks.h"

#include <string.h>

#include "analysis/value_text.h"

static bool is_taken(const char *name)
{
    static const char *const taken[] = {"result", "continued", "unfinished", "unwound",
                                        "estimated"};
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        if (strcmp(name, taken[i]) == 0)
            return true;
    return false;
}

void marks_visit_values(const struct trace *trace, struct call_values values,
                        void (*visit)(void *context, const char *name, const char *text),
                        void *context)
{
    struct bytes text = {0};
    for (size_t i = 0; i < values.count + (values.result != NULL); i++) {
        const struct value *value = i < values.count ? &values.items[i] : values.result;
        const char *name = i < values.count ? trace->keys.items[value->key].name : "result";
        char *longer = i < values.count && is_taken(name) ? memory_format("args.%s", name) : NULL;
        text.count = 0;
        value_add_text(&text, trace, value);
        visit(context, longer ? longer : name, (const char *)text.items);
        free(longer);
    }
    if (values.wait)
        visit(context, "waited for", values.wait);
    free(text.items);
}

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
