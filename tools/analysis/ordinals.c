/* Numbers the slow calls. It counts from the start of the trace, whatever is selected, so that an
 * ordinal has one meaning. */
#include "analysis/slowest.h"
#include "base/search.h"

struct numbering {
    struct slow_call **calls; /* by thread, then id */
    size_t count;
    uint64_t *between; /* for each: the calls after the one before it, up to and with itself */
    char padding[CACHE_LINE];
};

static int compare_starts(const void *left, const void *right)
{
    const struct slow_call *a = *(struct slow_call *const *)left;
    const struct slow_call *b = *(struct slow_call *const *)right;
    return a->thread != b->thread ? larger_first(b->thread, a->thread) : larger_first(b->id, a->id);
}

static void number_leave(void *context, struct call *call)
{
    struct numbering *numbering = context;
    struct slow_call here = {.id = call->id, .thread = call->thread}, *key = &here;
    size_t next =
        search_before(&key, numbering->calls, numbering->count, sizeof key, compare_starts);
    if (next < numbering->count && numbering->calls[next]->thread == call->thread)
        numbering->between[next] += call->flags & CALL_COUNTS;
}

void slowest_number(struct slowest *slowest, const struct selection *selection)
{
    if (!slowest->calls.count)
        return;
    static const struct replay_consumer consumer = {NULL, number_leave};
    struct trace *trace = selection->trace;
    size_t count = slowest->calls.count;
    bool *threads = memory_new(trace->threads.count, sizeof *threads);
    bool *functions = memory_new(trace->functions.count, sizeof *functions);
    struct selection all = {.trace = trace,
                            .options = {.threads = threads,
                                        .functions = functions,
                                        .progress = selection->options.progress,
                                        .progress_context = selection->options.progress_context}};
    struct slow_call **calls = memory_new(count, sizeof *calls);
    for (size_t i = 0; i < count; i++) {
        calls[i] = &slowest->calls.items[i];
        threads[calls[i]->thread] = functions[calls[i]->function] = true;
        all.options.to_ns = MAX(all.options.to_ns, calls[i]->start_ns + 1);
    }
    qsort(calls, count, sizeof *calls, compare_starts);

    size_t workers = selection_workers(&all);
    struct numbering *numberings = memory_new(workers, sizeof *numberings);
    for (size_t w = 0; w < workers; w++)
        numberings[w] = (struct numbering){
            calls, count, .between = memory_new(count + CACHE_LINE, sizeof(uint64_t))};
    selection_replay_parallel(&all, &consumer, numberings, sizeof *numberings, workers);
    for (size_t i = 0; i < count; i++) {
        if (i && calls[i - 1]->thread == calls[i]->thread)
            calls[i]->ordinal = calls[i - 1]->ordinal;
        for (size_t w = 0; w < workers; w++)
            calls[i]->ordinal += numberings[w].between[i];
    }
    for (size_t w = 0; w < workers; w++)
        free(numberings[w].between);
    free(numberings);
    free(calls);
    free(functions);
    free(threads);
}
