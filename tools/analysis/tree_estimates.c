#include "analysis/tree_estimates.h"

#include "analysis/untimed.h"

/* What a function's nodes hold together, before any estimate. */
struct timed_sum {
    uint64_t calls;
    struct times exclusive;
    bool has_node;
};

/* A node's part in the moves. */
struct change {
    struct times gained, lost, inclusive;
};

static uint64_t times_mean(uint64_t ns, uint64_t timed_calls, uint64_t calls)
{
    return (uint64_t)MIN((double)ns / (double)timed_calls * (double)calls, 0x1p62);
}

/* The untimed calls ran in what looks like the own time of the nearest callers that have any. */
static void move_time(struct tree *tree, const struct trace *trace, struct change *changes,
                      uint32_t to, struct times wanted)
{
    enum { CALLERS_ASKED = 256 };
    uint32_t from = tree->items[to].parent;
    for (int asked = 0; from && wanted.wall && asked < CALLERS_ASKED;
         asked++, from = tree->items[from].parent) {
        struct times *own = &tree->items[from].exclusive;
        if (function_is_demoted_guest(&trace->functions.items[tree->items[from].function]))
            continue;
        struct times part = {.cpu = MIN(wanted.cpu, own->cpu)};
        part.wall = part.cpu + MIN(wanted.wall - wanted.cpu, own->wall - MIN(own->cpu, own->wall));
        part.wall = MIN(part.wall, own->wall);
        times_subtract(own, part);
        times_subtract(&wanted, part);
        times_add(&tree->items[to].exclusive, part);
        times_add(&changes[to].gained, part);
        times_add(&changes[from].lost, part);
        for (uint32_t at = to; at != from; at = tree->items[at].parent)
            times_add(&changes[at].inclusive, part);
    }
}

static void list_moves(const struct tree *tree, const struct change *changes, time_moves *moves)
{
    for (size_t i = 1; i < tree->count; i++)
        if (changes[i].lost.wall || changes[i].inclusive.wall)
            *ARRAY_ADD(*moves) = (struct time_move){
                tree->items[i].function, tree->items[tree->items[i].parent].function,
                changes[i].gained, changes[i].lost, changes[i].inclusive};
}

static void add_untimed(struct tree *tree, const struct trace *trace, const struct untimed *untimed,
                        time_moves *moves)
{
    struct timed_sum *sums = memory_new(trace->functions.count, sizeof *sums);
    for (size_t i = 1; i < tree->count; i++) {
        struct timed_sum *sum = &sums[tree->items[i].function];
        sum->calls += tree->items[i].calls;
        times_add(&sum->exclusive, tree->items[i].exclusive);
        sum->has_node = true;
    }
    for (uint32_t i = 0; i < trace->functions.count; i++)
        if (untimed->calls[i] && !sums[i].has_node)
            *ARRAY_ADD(*tree) = (struct tree_node){.function = i, .depth = 1};

    struct untimed_place *places = memory_new(tree->count, sizeof *places);
    for (size_t i = 1; i < tree->count; i++)
        places[i] = (struct untimed_place){tree->items[i].function, tree->items[i].calls,
                                           tree->items[i].exclusive.cpu};
    untimed_spread(untimed, trace, places + 1, tree->count - 1);
    struct change *changes = NULL;
    for (uint32_t i = 1; i < tree->count; i++) {
        struct tree_node *node = &tree->items[i];
        const struct timed_sum *sum = &sums[node->function];
        uint64_t added = places[i].calls - node->calls;
        node->calls = places[i].calls;
        node->is_estimated |= untimed->calls[node->function] || untimed->is_unknown[node->function];
        if (!added || !sum->calls ||
            !function_is_demoted_guest(&trace->functions.items[node->function]))
            continue;
        changes = changes ? changes : memory_new(tree->count, sizeof *changes);
        uint64_t wall = times_mean(sum->exclusive.wall, sum->calls, added);
        uint64_t cpu = times_mean(sum->exclusive.cpu, sum->calls, added);
        move_time(tree, trace, changes, i, (struct times){wall, MIN(cpu, wall)});
    }
    if (changes)
        list_moves(tree, changes, moves);
    free(changes);
    free(places);
    free(sums);
}

/* Samples say only roughly which calls of a function came through untraced code. */
static void mark_calls_from_untraced(struct tree *tree, const struct trace *trace)
{
    bool *is_split = memory_new(trace->functions.count, sizeof *is_split);
    for (const struct tree_node *node = tree->items + 1; node < tree->items + tree->count; node++)
        if (node->calls && node->parent &&
            function_is_estimated(&trace->functions.items[tree->items[node->parent].function]))
            is_split[node->function] |=
                !trace->functions.items[tree->items[node->parent].function].is_demoted;
    for (struct tree_node *node = tree->items + 1; node < tree->items + tree->count; node++)
        node->is_estimated |= is_split[node->function];
    free(is_split);
}

void tree_estimates_add(struct tree *tree, const struct selection *selection, time_moves *moves)
{
    const struct trace *trace = selection->trace;
    struct untimed untimed = untimed_find(selection);
    if (untimed.calls)
        add_untimed(tree, trace, &untimed, moves);
    if (trace->has_samples)
        mark_calls_from_untraced(tree, trace);
    for (size_t i = 1; i < tree->count && (untimed.calls || trace->has_samples); i++) {
        struct tree_node *node = &tree->items[i];
        node->is_estimated |= tree->items[node->parent].is_estimated ||
                              function_is_estimated(&trace->functions.items[node->function]);
    }
    untimed_free(&untimed);
}
