#include "analysis/overhead.h"

#include "analysis/glob.h"
#include "base/text.h"

enum {
    MATTERS_NS = 1000000,
    /* A function is tiny if its own code takes less than its hooks do, or than this. */
    TINY_NS = 20,
};
static const double MATTERS_SHARE = 0.1, HOT_SHARE = 0.01, ENOUGH_SHARE = 0.8;

static int most_called_first(const void *left, const void *right)
{
    const struct trace_count *a = left, *b = right;
    return a->calls != b->calls ? larger_first(a->calls, b->calls)
                                : larger_first(b->function, a->function);
}

struct overhead overhead_find(const struct selection *selection, const struct profile *profile)
{
    const struct trace *trace = selection->trace;
    double call_ns = 0, calls = (double)profile->calls;
    for (size_t i = 0; i < trace->files.count; i++) {
        /* A budget has already stopped timing the culprits. */
        if (trace->files.items[i].budget > 0)
            return (struct overhead){0};
        call_ns += 2 * trace->files.items[i].hook_ns / (double)trace->files.count;
    }
    struct overhead overhead = {.hooks_ns = call_ns * calls};
    if (trace->counts_only || overhead.hooks_ns < MATTERS_NS ||
        overhead.hooks_ns < MATTERS_SHARE * (double)profile->total.cpu)
        return overhead;

    double tiny_ns = MAX(call_ns, TINY_NS) + (selection->options.raw ? call_ns : 0);
    struct trace_count hot[101]; /* each has at least a hundredth of the calls */
    size_t count = 0;
    for (size_t i = 0; i < profile->rows.count && count < COUNT_OF(hot); i++) {
        const struct profile_row *row = &profile->rows.items[i];
        if (trace->functions.items[row->function].kind == FUNCTION_NATIVE &&
            (double)row->calls >= HOT_SHARE * calls &&
            (double)row->exclusive.cpu <= tiny_ns * (double)row->calls)
            hot[count++] = (struct trace_count){row->function, row->calls};
    }
    qsort(hot, count, sizeof *hot, most_called_first);
    for (size_t i = 0; i < MIN(count, OVERHEAD_CULPRITS) && overhead.share < ENOUGH_SHARE; i++) {
        overhead.culprits[overhead.count++] = hot[i].function;
        overhead.share += (double)hot[i].calls / calls;
    }
    return overhead;
}

char *overhead_exclusions(const struct overhead *overhead, const struct trace *trace)
{
    const char *words[2 * OVERHEAD_CULPRITS];
    for (size_t i = 0; i < overhead->count; i++) {
        words[2 * i] = "--exclude";
        words[2 * i + 1] = glob_escape(trace->functions.items[overhead->culprits[i]].name);
    }
    char *line = text_shell_line(words, 2 * overhead->count);
    for (size_t i = 0; i < overhead->count; i++)
        free((void *)words[2 * i + 1]);
    return line;
}
