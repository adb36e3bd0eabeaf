#include "view/sums.h"

#include "analysis/profile.h"
#include "base/map.h"

struct summing {
    struct edges edges;
    ARRAY(uint32_t) edges_open; /* by edge: how often it is on the path */
    struct map index;           /* 1 + the edge, by caller and callee */
};

static size_t edge_into(struct summing *summing, const struct tree *tree, uint32_t node)
{
    uint32_t callee = tree->items[node].function;
    uint32_t caller = tree->items[tree->items[node].parent].function;
    uint64_t key = (uint64_t)caller << 32 | callee, found = map_get(&summing->index, key);
    if (!found) {
        *ARRAY_ADD(summing->edges) = (struct edge){.caller = caller, .callee = callee};
        *ARRAY_ADD(summing->edges_open) = 0;
        map_put(&summing->index, key, found = summing->edges.count);
    }
    return found - 1;
}

/* Inclusive time is that of the outermost nodes, of a function or of an edge. */
static struct edges sum_tree(const struct tree *tree, struct figures *functions, size_t count)
{
    struct summing summing = {0};
    ARRAY_RESERVE(summing.edges, 1);
    ARRAY_RESERVE(summing.edges_open, 1);
    uint32_t *open = memory_new(count, sizeof *open);
    for (uint32_t at = 0, next; (next = tree_next(tree, at, true)); at = next) {
        const struct tree_node *node = &tree->items[next];
        for (; at != node->parent; at = tree->items[at].parent) {
            size_t left = edge_into(&summing, tree, at);
            summing.edges_open.items[left]--;
            open[tree->items[at].function]--;
        }
        struct figures *figures = &functions[node->function];
        figures->calls += node->calls;
        times_add(&figures->exclusive, node->exclusive);
        if (!open[node->function]++)
            times_add(&figures->inclusive, node->inclusive);
        size_t edge = edge_into(&summing, tree, next);
        summing.edges.items[edge].calls += node->calls;
        if (!summing.edges_open.items[edge]++)
            times_add(&summing.edges.items[edge].inclusive, node->inclusive);
    }
    free(open);
    free(summing.edges_open.items);
    map_free(&summing.index);
    return summing.edges;
}

/* Counts without events, and samples, have rules that only the analyses know. Such a trace has few
 * events, so two more replays cost little. */
static struct edges ask_analyses(const struct selection *selection, struct figures *functions)
{
    struct profile profile = profile_build(selection, GROUP_NONE);
    for (size_t i = 0; i < profile.rows.count; i++) {
        const struct profile_row *row = &profile.rows.items[i];
        functions[row->function] = (struct figures){.ran = true,
                                                    .is_estimated = row->is_estimated,
                                                    .has_unknown_calls = row->has_unknown_calls,
                                                    .calls = row->calls,
                                                    .inclusive = row->inclusive,
                                                    .exclusive = row->exclusive};
    }
    profile_free(&profile);
    return selection->trace->counts_only ? (struct edges){0} : edges_build(selection);
}

struct edges sums_find(const struct selection *selection, const struct tree *tree,
                       struct figures *functions)
{
    const struct trace *trace = selection->trace;
    bool has_only_events = !trace->counts_only && !trace->has_samples;
    for (size_t i = 0; i < trace->functions.count; i++)
        has_only_events &= !trace->functions.items[i].is_demoted;
    struct edges edges = has_only_events ? sum_tree(tree, functions, trace->functions.count)
                                         : ask_analyses(selection, functions);
    for (size_t i = 1; i < tree->count; i++)
        functions[tree->items[i].function].ran = true;
    return edges;
}
