/* Finds the slowest calls in one parallel pass. explain.c and ordinals.c do the rest. */
#include "analysis/slowest.h"

#include "analysis/histogram.h"

struct ranked_call {
    uint64_t time;
    struct slow_call call;
};

struct search {
    enum time_kind time;
    bool adds_away;
    uint32_t function;
    size_t limit;
    ARRAY(struct ranked_call) best; /* cut back to `limit` whenever it has doubled */
    uint64_t floor;                 /* a faster call than this cannot be among them */
    struct histogram durations;
    char padding[CACHE_LINE];
};

static int compare_calls(const void *left, const void *right)
{
    const struct ranked_call *a = left, *b = right;
    return a->time != b->time ? larger_first(a->time, b->time)
                              : larger_first(b->call.id, a->call.id);
}

static void keep_best(struct search *search)
{
    if (!search->best.count)
        return;
    qsort(search->best.items, search->best.count, sizeof *search->best.items, compare_calls);
    search->best.count = MIN(search->best.count, search->limit);
    if (search->limit && search->best.count == search->limit)
        search->floor = search->best.items[search->limit - 1].time;
}

/* When a whole call ended. In a parallel replay its last piece to arrive need not be its last in
 * time, and the result may then be early. */
static uint64_t whole_end_ns(const struct call *call)
{
    return MAX(call->end_ns, call->whole_start_ns + call->whole.wall);
}

static void search_leave(void *context, struct call *call)
{
    struct search *search = context;
    if (call->function != search->function || !(call->flags & CALL_WHOLE))
        return;
    uint64_t away_ns = call->flags & CALL_RESUMED ? call->away_ns : 0;
    uint64_t time = times_get(call->whole, search->time) + (search->adds_away ? away_ns : 0);
    histogram_add(&search->durations, time);
    if (time < search->floor)
        return;
    *ARRAY_ADD(search->best) = (struct ranked_call){time,
                                                    {.id = call->id,
                                                     .function = call->function,
                                                     .thread = call->thread,
                                                     .start_ns = call->whole_start_ns,
                                                     .end_ns = whole_end_ns(call),
                                                     .duration = call->whole,
                                                     .away_ns = away_ns,
                                                     .unfinished = call->flags & CALL_UNFINISHED}};
    if (search->best.count / 2 > search->limit)
        keep_best(search);
}

struct slowest slowest_find(const struct selection *selection, uint32_t function, size_t limit,
                            bool adds_away)
{
    static const struct replay_consumer consumer = {NULL, search_leave};
    size_t workers = selection_workers(selection);
    struct search *searches = memory_new(workers, sizeof *searches);
    for (size_t i = 0; i < workers; i++)
        searches[i] = (struct search){
            .time = selection->time, .adds_away = adds_away, .function = function, .limit = limit};
    struct coroutines coroutines = coroutines_join(selection, function);
    if (!coroutines.calls.count)
        selection_replay_parallel(selection, &consumer, searches, sizeof *searches, workers);
    for (size_t i = 0; i < coroutines.calls.count; i++) {
        struct call call = coroutines_whole(&coroutines, i);
        search_leave(searches, &call);
    }
    for (size_t i = 1; i < workers; i++) {
        for (size_t c = 0; c < searches[i].best.count; c++)
            *ARRAY_ADD(searches->best) = searches[i].best.items[c];
        histogram_merge(&searches->durations, &searches[i].durations);
        free(searches[i].best.items);
    }
    keep_best(searches);

    struct slowest slowest = {.candidates = searches->durations.count,
                              .median_ns = histogram_percentile(&searches->durations, 50),
                              .coroutines = coroutines,
                              .time = selection->time,
                              .adds_away = adds_away};
    for (size_t i = 0; i < searches->best.count; i++)
        *ARRAY_ADD(slowest.calls) = searches->best.items[i].call;
    histogram_free(&searches->durations);
    free(searches->best.items);
    free(searches);
    return slowest;
}

void slowest_free(struct slowest *slowest)
{
    for (size_t i = 0; i < slowest->calls.count; i++) {
        free(slowest->calls.items[i].stack.items);
        free(slowest->calls.items[i].stack_ids);
        free(slowest->calls.items[i].path.items);
        free(slowest->calls.items[i].differences.items);
    }
    free(slowest->calls.items);
    coroutines_free(&slowest->coroutines);
}
