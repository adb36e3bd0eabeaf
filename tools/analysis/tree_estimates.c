#include "analysis/tree_estimates.h"

#include "analysis/tree_guests.h"
#include "analysis/untimed.h"

static void add_untimed(struct tree *tree, const struct trace *trace, const struct untimed *untimed,
                        time_moves *moves)
{
    bool *has_node = memory_new(trace->functions.count, sizeof *has_node);
    for (size_t i = 1; i < tree->count; i++)
        has_node[tree->items[i].function] = true;
    for (uint32_t i = 0; i < trace->functions.count; i++)
        if (untimed->calls[i] && !has_node[i])
            *ARRAY_ADD(*tree) = (struct tree_node){.function = i, .depth = 1};
    free(has_node);

    struct untimed_place *places = memory_new(tree->count, sizeof *places);
    for (size_t i = 1; i < tree->count; i++)
        places[i] = (struct untimed_place){tree->items[i].function, tree->items[i].calls,
                                           tree->items[i].exclusive.cpu};
    untimed_spread(untimed, trace, places + 1, tree->count - 1);
    uint64_t *added = memory_new(tree->count, sizeof *added);
    for (size_t i = 1; i < tree->count; i++) {
        struct tree_node *node = &tree->items[i];
        added[i] = places[i].calls - node->calls;
        node->calls = places[i].calls;
        node->is_estimated |= untimed->is_unknown[node->function];
    }
    free(places);
    tree_guests_add_time(tree, trace, added, moves);
    free(added);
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
