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
        ARRAY(uint32_t) stack;
        uint32_t thread;
        uint64_t end_ns; /* of the latest piece */
    } * origins;
    ARRAY(size_t) open_listed;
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
    sum->calls += share.calls * weight;
    sum->inclusive_ns += share.inclusive_ns * weight;
    sum->exclusive_ns += share.exclusive_ns * weight;
}

static bool is_typical(const struct slowest *slowest, size_t listed, enum time_kind time)
{
    return times_get(slowest->calls.items[listed].duration, time) <= slowest->median_ns;
}

/* An estimated frame of the function is none of its timed calls. */
static bool is_candidate(const struct inspection *inspection, const struct call *call)
{
    return call->function == inspection->function && call->id;
}

static void inspect_enter(void *context, struct call *call)
{
    struct inspection *inspection = context;
    if (inspection->open_typical || inspection->open_listed.count)
        inspection->open[call->function]++;
    if (!is_candidate(inspection, call))
        return;
    call->user = map_get(inspection->listed, call->id);
    if (call->user)
        *ARRAY_ADD(inspection->open_listed) = call->user - 1;
    if (!call->user || is_typical(inspection->slowest, call->user - 1, inspection->time))
        inspection->open_typical++;
}

static void keep_origin(struct origin *origin, const struct call *call)
{
    origin->thread = call->thread;
    ARRAY_RESERVE(origin->stack, (size_t)call->depth + 1);
    origin->stack.count = (size_t)call->depth + 1;
    for (; call; call = call->caller)
        origin->stack.items[call->depth] = call->function;
}

static void inspect_leave(void *context, struct call *call)
{
    struct inspection *inspection = context;
    struct contents *typical = &inspection->contents[inspection->slowest->calls.count];
    double own = (double)times_get(call->exclusive, inspection->time);
    if (is_candidate(inspection, call)) {
        struct callee_share share = {0, own, own, 0};
        if (call->user) {
            inspection->open_listed.count--;
            add_share(share_of(&inspection->contents[call->user - 1], NO_FUNCTION), share, 1);
            struct origin *origin = &inspection->origins[call->user - 1];
            origin->end_ns = MAX(origin->end_ns, call->end_ns);
            if (call->flags & CALL_COUNTS)
                keep_origin(origin, call);
        }
        if (!call->user || is_typical(inspection->slowest, call->user - 1, inspection->time)) {
            inspection->open_typical--;
            add_share(share_of(typical, NO_FUNCTION), share, 1);
        }
    }
    if (!inspection->open_typical && !inspection->open_listed.count)
        return;
    bool outermost = !--inspection->open[call->function];
    struct callee_share share = {
        call->flags & CALL_COUNTS,
        outermost ? (double)times_get(call->inclusive, inspection->time) : 0, own, call->depth};
    if (inspection->open_typical)
        add_share(share_of(typical, call->function), share, (double)inspection->open_typical);
    for (size_t i = 0; i < inspection->open_listed.count; i++)
        add_share(share_of(&inspection->contents[inspection->open_listed.items[i]], call->function),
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

static int compare_differences(const void *left, const void *right)
{
    const struct callee_difference *a = left, *b = right;
    double more_a = fabs(a->here.inclusive_ns - a->typical.inclusive_ns);
    double more_b = fabs(b->here.inclusive_ns - b->typical.inclusive_ns);
    return more_a != more_b ? (more_a < more_b) - (more_a > more_b)
                            : larger_first(b->function, a->function);
}

/* Its calls differ by a tenth, or it explains 2% of the slow call's time over the median. */
static bool is_notable(const struct callee_difference *callee, double excess_ns)
{
    return fabs(callee->here.calls - callee->typical.calls) > 0.5 + callee->typical.calls / 10 ||
           fabs(callee->here.inclusive_ns - callee->typical.inclusive_ns) > fabs(excess_ns) * 0.02;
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
    uint32_t depth = 0;
    for (size_t i = 0; i < call->differences.count && excess_ns > 0; i++) {
        const struct callee_difference *callee = &call->differences.items[i];
        if (callee->function != NO_FUNCTION && callee->here.depth > depth &&
            trace->functions.items[callee->function].kind != FUNCTION_SAMPLED &&
            callee->here.inclusive_ns - callee->typical.inclusive_ns > excess_ns / 2) {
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
        typical_calls -= !is_typical(slowest, i, selection->time);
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
            .open = memory_new(selection->trace->functions.count, sizeof(uint32_t))};
    selection_replay_parallel(selection, &consumer, inspections, sizeof *inspections, workers);

    struct contents *typical = gather(inspections, workers, count);
    for (size_t i = 0; i < count; i++) {
        struct slow_call *call = &slowest->calls.items[i];
        double excess_ns =
            (double)times_get(call->duration, selection->time) - (double)slowest->median_ns;
        set_differences(call, excess_ns, gather(inspections, workers, i), typical, typical_calls);
        set_culprit(call, excess_ns, selection->trace);
        for (size_t w = 0; w < workers; w++) {
            struct origin *origin = &inspections[w].origins[i];
            call->end_ns = MAX(call->end_ns, origin->end_ns);
            if (!origin->stack.count)
                continue;
            call->thread = origin->thread;
            free(call->stack.items);
            call->stack.items = origin->stack.items;
            call->stack.count = call->stack.capacity = origin->stack.count;
        }
    }
    free_contents(typical);
    for (size_t w = 0; w < workers; w++) {
        free(inspections[w].contents);
        free(inspections[w].origins);
        free(inspections[w].open_listed.items);
        free(inspections[w].open);
    }
    free(inspections);
    map_free(&listed);
}
