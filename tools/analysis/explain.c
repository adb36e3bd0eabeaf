/* Gives each slow call its stack and its differences from a typical call. Stacks are copied here,
 * once the calls are known: doing so during the search would be quadratic in a deep recursion,
 * where each call that returns is the slowest yet. */
#include <math.h>

#include "analysis/slowest.h"
#include "base/map.h"

/* What ran inside one call, or inside all typical ones, by function. */
struct contents {
    ARRAY(struct callee_difference) items; /* only `function` and `here` are used */
    struct map index;                      /* 1 + the item */
};

struct inspection {
    const struct slowest *slowest;
    const struct map *listed; /* 1 + the slow call, by id */
    enum time_kind time;
    uint32_t function;

    struct contents *contents; /* for each slow call, and then for the typical ones */
    /* For each slow call, from the piece that has its count. */
    struct origin {
        function_path stack;
        uint64_t *stack_ids;
        uint32_t thread;
        uint64_t end_ns; /* of the latest piece */
    } * origins;
    ARRAY(size_t) open_listed;
    struct value_reader *values;
    struct paths paths; /* beneath the listed calls */
    uint64_t open_typical;
    uint32_t *open; /* by function: its frames that are inside a call of `function` */
    char padding[CACHE_LINE];
};

static struct callee_share *share_of(struct contents *contents, uint32_t function)
{
    uint64_t found = map_get(&contents->index, function);
    if (!found) {
        ARRAY_ADD(contents->items)->function = function;
        map_put(&contents->index, function, found = contents->items.count);
    }
    return &contents->items.items[found - 1].here;
}

static void add_share(struct callee_share *sum, struct callee_share share, double weight)
{
    sum->depth = MAX(sum->depth, share.depth);
    if (share.heaviest.own_ns > sum->heaviest.own_ns)
        sum->heaviest = share.heaviest;
    sum->calls += share.calls * weight;
    sum->inclusive_ns += share.inclusive_ns * weight;
    sum->exclusive_ns += share.exclusive_ns * weight;
}

static bool is_typical(const struct slowest *slowest, size_t listed)
{
    return slowest_time(slowest, &slowest->calls.items[listed]) <= slowest->median_ns;
}

static bool is_inner_slice(const struct inspection *inspection, const struct call *call)
{
    const struct coroutines *coroutines = &inspection->slowest->coroutines;
    return coroutines_include(coroutines, call->function) &&
           coroutines_is_nested(coroutines, inspection->values, call);
}

/* The id of the function's call that this is a piece of, or 0. An estimated frame has none. */
static uint64_t candidate_of(const struct inspection *inspection, const struct call *call)
{
    const struct coroutines *coroutines = &inspection->slowest->coroutines;
    if (call->function != inspection->function || is_inner_slice(inspection, call))
        return 0;
    return coroutines->calls.count ? coroutines_id(coroutines, inspection->values, call) : call->id;
}

static void inspect_enter(void *context, struct call *call)
{
    struct inspection *inspection = context;
    if (inspection->open_typical || inspection->open_listed.count)
        inspection->open[call->function]++;
    uint64_t candidate = candidate_of(inspection, call);
    if (candidate) {
        call->user = map_get(inspection->listed, candidate);
        if (call->user)
            *ARRAY_ADD(inspection->open_listed) = call->user - 1;
        if (!call->user || is_typical(inspection->slowest, call->user - 1))
            inspection->open_typical++;
    }
    if (inspection->open_listed.count)
        paths_enter(&inspection->paths, call->function, (uint32_t)call->user);
}

static void keep_origin(struct origin *origin, const struct call *call)
{
    origin->thread = call->thread;
    ARRAY_RESERVE(origin->stack, (size_t)call->depth + 1);
    origin->stack.count = (size_t)call->depth + 1;
    origin->stack_ids = memory_resize(origin->stack_ids, origin->stack.count, sizeof(uint64_t));
    for (; call; call = call->caller) {
        origin->stack.items[call->depth] = call->function;
        origin->stack_ids[call->depth] = call->id;
    }
}

static void inspect_leave(void *context, struct call *call)
{
    struct inspection *inspection = context;
    struct contents *typical = &inspection->contents[inspection->slowest->calls.count];
    double own = (double)times_get(call->exclusive, inspection->time);
    struct path_end end =
        inspection->open_listed.count ? paths_leave(&inspection->paths, own) : (struct path_end){0};
    if (candidate_of(inspection, call)) {
        struct callee_share share = {0, own, own, 0, end};
        if (call->user) {
            inspection->open_listed.count--;
            add_share(share_of(&inspection->contents[call->user - 1], NO_FUNCTION), share, 1);
            struct origin *origin = &inspection->origins[call->user - 1];
            origin->end_ns = MAX(origin->end_ns, call->end_ns);
            if (call->flags & CALL_COUNTS)
                keep_origin(origin, call);
        }
        if (!call->user || is_typical(inspection->slowest, call->user - 1)) {
            inspection->open_typical--;
            add_share(share_of(typical, NO_FUNCTION), share, 1);
        }
    }
    if (!inspection->open_typical && !inspection->open_listed.count)
        return;
    bool outermost = !--inspection->open[call->function];
    uint32_t function = is_inner_slice(inspection, call) ? NO_FUNCTION : call->function;
    struct callee_share share = {call->flags & CALL_COUNTS,
                                 outermost && function != NO_FUNCTION
                                     ? (double)times_get(call->inclusive, inspection->time)
                                     : 0,
                                 own, call->depth, end};
    if (inspection->open_typical)
        add_share(share_of(typical, function), share, (double)inspection->open_typical);
    for (size_t i = 0; i < inspection->open_listed.count; i++)
        add_share(share_of(&inspection->contents[inspection->open_listed.items[i]], function),
                  share, 1);
}

static void free_contents(struct contents *contents)
{
    free(contents->items.items);
    map_free(&contents->index);
}

/* Moves what every worker found for one call, or for the typical ones, to the first worker. */
static struct contents *gather(struct inspection *inspections, size_t workers, size_t index)
{
    struct contents *all = &inspections->contents[index];
    for (size_t w = 1; w < workers; w++) {
        struct contents *part = &inspections[w].contents[index];
        for (size_t i = 0; i < part->items.count; i++)
            add_share(share_of(all, part->items.items[i].function), part->items.items[i].here, 1);
        free_contents(part);
    }
    /* In a recursion, a function's outermost frame may lie outside the call. */
    for (size_t i = 0; i < all->items.count; i++) {
        struct callee_share *share = &all->items.items[i].here;
        share->inclusive_ns = MAX(share->inclusive_ns, share->exclusive_ns);
    }
    return all;
}

static double own_excess(const struct callee_difference *callee)
{
    return callee->here.exclusive_ns - callee->typical.exclusive_ns;
}

static int compare_differences(const void *left, const void *right)
{
    const struct callee_difference *a = left, *b = right;
    double more_a = own_excess(a), more_b = own_excess(b);
    return more_a != more_b ? (more_a < more_b) - (more_a > more_b)
                            : larger_first(b->function, a->function);
}

/* Its calls differ by a tenth, or it explains 2% of the slow call's time over the median. */
static bool is_notable(const struct callee_difference *callee, double excess_ns)
{
    return fabs(callee->here.calls - callee->typical.calls) > 0.5 + callee->typical.calls / 10 ||
           MAX(fabs(callee->here.inclusive_ns - callee->typical.inclusive_ns),
               fabs(own_excess(callee))) > fabs(excess_ns) * 0.02;
}

static void set_differences(struct slow_call *call, double excess_ns, struct contents *own,
                            const struct contents *typical, uint64_t typical_calls)
{
    for (size_t i = 0; i < typical->items.count; i++) {
        const struct callee_difference *item = &typical->items.items[i];
        share_of(own, item->function);
        add_share(&own->items.items[map_get(&own->index, item->function) - 1].typical, item->here,
                  1.0 / (double)MAX(typical_calls, 1));
    }
    for (size_t i = 0; i < own->items.count; i++)
        if (is_notable(&own->items.items[i], excess_ns))
            *ARRAY_ADD(call->differences) = own->items.items[i];
    if (call->differences.count)
        qsort(call->differences.items, call->differences.count, sizeof *call->differences.items,
              compare_differences);
    free_contents(own);
}

static void set_culprit(struct slow_call *call, double excess_ns, const struct trace *trace)
{
    /* The median is rough, and may take in time for which calls were suspended. */
    double explained_ns = 0;
    for (size_t i = 0; i < call->differences.count; i++)
        explained_ns += own_excess(&call->differences.items[i]);
    double half_ns = MAX(excess_ns, explained_ns) / 2;
    uint32_t depth = 0;
    for (size_t i = 0; i < call->differences.count && excess_ns > 0; i++) {
        const struct callee_difference *callee = &call->differences.items[i];
        if (callee->function != NO_FUNCTION && callee->here.depth > depth &&
            trace->functions.items[callee->function].kind != FUNCTION_SAMPLED &&
            callee->here.inclusive_ns - callee->typical.inclusive_ns > half_ns) {
            call->has_culprit = true;
            call->culprit = callee->function;
            depth = callee->here.depth;
        }
    }
}

void slowest_explain(struct slowest *slowest, const struct selection *selection)
{
    if (!slowest->calls.count)
        return;
    static const struct replay_consumer consumer = {inspect_enter, inspect_leave};
    size_t count = slowest->calls.count, workers = selection_workers(selection);
    uint64_t typical_calls = slowest->candidates;
    struct map listed = {0};
    for (size_t i = 0; i < count; i++) {
        map_put(&listed, slowest->calls.items[i].id, i + 1);
        typical_calls -= !is_typical(slowest, i);
    }
    struct inspection *inspections = memory_new(workers, sizeof *inspections);
    for (size_t w = 0; w < workers; w++)
        inspections[w] = (struct inspection){
            slowest,
            &listed,
            selection->time,
            slowest->calls.items->function,
            memory_new(count + 1, sizeof(struct contents)),
            memory_new(count, sizeof(struct origin)),
            .values = value_reader_open(selection->trace),
            .open = memory_new(selection->trace->functions.count, sizeof(uint32_t))};
    selection_replay_parallel(selection, &consumer, inspections, sizeof *inspections, workers);

    struct contents *typical = gather(inspections, workers, count);
    for (size_t i = 0; i < count; i++) {
        struct slow_call *call = &slowest->calls.items[i];
        double excess_ns = (double)slowest_time(slowest, call) - (double)slowest->median_ns;
        set_differences(call, excess_ns, gather(inspections, workers, i), typical, typical_calls);
        set_culprit(call, excess_ns, selection->trace);
        if (excess_ns > 0 && call->differences.count && own_excess(call->differences.items) > 0)
            paths_spell(call->differences.items->here.heaviest, (uint32_t)i + 1, &call->path);
        for (size_t w = 0; w < workers; w++) {
            struct origin *origin = &inspections[w].origins[i];
            call->end_ns = MAX(call->end_ns, origin->end_ns);
            if (!origin->stack.count)
                continue;
            call->thread = origin->thread;
            free(call->stack.items);
            free(call->stack_ids);
            call->stack = origin->stack;
            call->stack_ids = origin->stack_ids;
        }
    }
    free_contents(typical);
    for (size_t w = 0; w < workers; w++) {
        free(inspections[w].contents);
        free(inspections[w].origins);
        free(inspections[w].open_listed.items);
        free(inspections[w].open);
        value_reader_close(inspections[w].values);
        paths_free(&inspections[w].paths);
    }
    free(inspections);
    map_free(&listed);
}
