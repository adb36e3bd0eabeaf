/* Replays a selection. The replay itself applies most selectors. For --under, --where and
 * --min-duration, a filter sits between it and the consumer, and keeps its own copy of the stack. A
 * frame is entered late, once it or a call beneath it is known to be long enough. */
#include "analysis/selection.h"
#include "analysis/where.h"
#include "base/map.h"

/* The `user` of a call that the replay gives. Its where_truths are above these. */
enum { IS_KEPT = 1, IS_UNDER = 2, TRUTHS_SHIFT = 2 };

struct filter {
    const struct selection *selection;
    const struct replay_consumer *consumer;
    void *context;
    ARRAY(struct call) stack;
    size_t entered;     /* the consumer has seen this many frames of the stack */
    uint32_t *open;     /* by function: how many of those are its frames */
    struct map counted; /* ids of calls that it has seen counted, but not yet whole */
    struct value_reader *values;
};

static void enter_pending(struct filter *filter)
{
    for (; filter->entered < filter->stack.count; filter->entered++) {
        struct call *call = &filter->stack.items[filter->entered];
        call->flags &= ~CALL_RECURSIVE;
        if (filter->open[call->function]++)
            call->flags |= CALL_RECURSIVE;
        if (filter->consumer->enter)
            filter->consumer->enter(filter->context, call);
    }
}

/* A hidden function's values count too, so with --where it is here that functions are hidden. */
static bool is_chosen(struct filter *filter, struct call *call)
{
    const struct selection *selection = filter->selection;
    struct call_values values = value_reader_get(filter->values, call->id);
    where_truths truths = call->user >> TRUTHS_SHIFT;
    if (values.count || values.result) {
        truths = where_judge(selection->where, values, truths);
        call->user = truths << TRUTHS_SHIFT | (call->user & IS_UNDER);
    }
    return where_holds(selection->where, truths) &&
           (!selection->options.functions || selection->options.functions[call->function]);
}

static void filter_enter(void *context, struct call *call)
{
    struct filter *filter = context;
    const struct selection *selection = filter->selection;
    size_t depth = filter->stack.count;
    call->user = call->caller ? call->caller->user & ~IS_KEPT : 0;
    if (!selection->under || selection->under[call->function])
        call->user |= IS_UNDER;
    if ((selection->where && !is_chosen(filter, call)) || !(call->user & IS_UNDER) ||
        (selection->depth_under && depth >= selection->depth_under))
        return;
    call->user |= IS_KEPT;
    if (depth == filter->stack.capacity) {
        ARRAY_RESERVE(filter->stack, depth + 1);
        for (size_t i = 1; i < depth; i++)
            filter->stack.items[i].caller = &filter->stack.items[i - 1];
    }
    struct call *copy = &filter->stack.items[filter->stack.count++];
    *copy = (struct call){.caller = depth ? copy - 1 : NULL,
                          .function = call->function,
                          .thread = call->thread,
                          .depth = (uint32_t)depth,
                          .flags = call->flags,
                          .id = call->id,
                          .start_ns = call->start_ns};
    if (!selection->min_duration_ns)
        enter_pending(filter);
}

/* A short first piece was left out with the call's count, which the last piece then takes over. */
static void place_count(struct filter *filter, struct call *call)
{
    if (call->flags & CALL_WHOLE) {
        if (!map_remove(&filter->counted, call->id))
            call->flags |= CALL_COUNTS;
    } else if (call->flags & CALL_COUNTS) {
        map_put(&filter->counted, call->id, 1);
    }
}

static void filter_leave(void *context, struct call *call)
{
    struct filter *filter = context;
    const struct selection *selection = filter->selection;
    if (!filter->stack.count)
        return;
    /* Until a copy leaves, its exclusive time gathers the time of callees that were left out. */
    struct call *copy = &filter->stack.items[filter->stack.count - 1];
    times_add(&copy->exclusive, call->exclusive);
    if (!(call->user & IS_KEPT))
        return;
    bool whole = call->flags & CALL_WHOLE;
    bool long_enough = times_get(whole ? call->whole : call->inclusive, selection->call_time) >=
                       selection->min_duration_ns;
    if (!long_enough && filter->entered < filter->stack.count) {
        if (copy->caller)
            times_add(&copy->caller->exclusive, copy->exclusive);
        filter->stack.count--;
        return;
    }
    enter_pending(filter);
    copy->flags = (call->flags & ~CALL_RECURSIVE) | (copy->flags & CALL_RECURSIVE);
    if (selection->min_duration_ns)
        place_count(filter, copy);
    copy->end_ns = call->end_ns;
    copy->inclusive = call->inclusive;
    copy->whole = call->whole;
    copy->whole_start_ns = call->whole_start_ns;
    copy->away_ns = call->away_ns;
    filter->consumer->leave(filter->context, copy);
    filter->open[copy->function]--;
    filter->entered = --filter->stack.count;
}

static void replay(const struct selection *selection, const struct replay_consumer *consumer,
                   char *contexts, size_t size, size_t count, bool in_order)
{
    static const struct replay_consumer filtering = {filter_enter, filter_leave};
    bool filtered = selection_picks_calls(selection) || selection->min_duration_ns;
    void **pointers = memory_new(count, sizeof *pointers);
    for (size_t i = 0; i < count; i++) {
        pointers[i] = contexts + i * size;
        if (!filtered)
            continue;
        struct filter *filter = memory_new(1, sizeof *filter + CACHE_LINE);
        *filter = (struct filter){
            selection, consumer, pointers[i],
            .open = memory_new(selection->trace->functions.count, sizeof *filter->open),
            .values = selection->where ? value_reader_open(selection->trace) : NULL};
        pointers[i] = filter;
    }
    consumer = filtered ? &filtering : consumer;
    struct replay_options options = selection->options;
    if (selection->where)
        options.functions = NULL;
    if (in_order)
        replay_in_order(selection->trace, &options, consumer, pointers[0]);
    else
        replay_in_parallel(selection->trace, &options, consumer, pointers, count);
    for (size_t i = 0; i < count && filtered; i++) {
        struct filter *filter = pointers[i];
        free(filter->stack.items);
        free(filter->open);
        map_free(&filter->counted);
        value_reader_close(filter->values);
        free(filter);
    }
    free(pointers);
}

void selection_replay(const struct selection *selection, const struct replay_consumer *consumer,
                      void *context)
{
    replay(selection, consumer, context, 0, 1, true);
}

/* A minimum duration needs calls that are not cut between blocks. */
size_t selection_workers(const struct selection *selection)
{
    return selection->min_duration_ns ? 1 : replay_workers(selection->trace);
}

void selection_replay_parallel(const struct selection *selection,
                               const struct replay_consumer *consumer, void *contexts, size_t size,
                               size_t count)
{
    replay(selection, consumer, contexts, size, count, selection->min_duration_ns != 0);
}

static void note_call(void *found, struct call *call)
{
    (void)call;
    *(bool *)found = true;
}

static bool keep_looking(void *found, double done)
{
    (void)done;
    return !*(bool *)found;
}

bool selection_has_calls(const struct selection *selection)
{
    bool found = false;
    for (size_t t = 0; t < selection->trace->threads.count; t++) {
        const struct trace_thread *thread = &selection->trace->threads.items[t];
        for (size_t i = 0; i < thread->counts.count && selection->options.threads[t]; i++)
            found |=
                thread->counts.items[i].calls && selection->shown[thread->counts.items[i].function];
    }
    struct selection probe = *selection;
    probe.options.progress = keep_looking;
    probe.options.progress_context = &found;
    selection_replay(&probe, &(struct replay_consumer){note_call, note_call}, &found);
    return found;
}
