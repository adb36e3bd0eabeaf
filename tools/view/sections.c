#include "view/sections.h"

#include "analysis/describe.h"
#include "analysis/edges.h"

/* Browsers limit how tall an element can be. */
enum { MAX_TREE_DEPTH = 100000 };

#define PACK_SPREAD(durations)                                     \
    (durations).count > 0, histogram_percentile(&(durations), 50), \
        histogram_percentile(&(durations), 99), (durations).max

static void add_edges(struct bytes *section, const struct selection *selection,
                      const uint32_t *row_of)
{
    struct pack_table table = {0};
    struct edges edges = selection->trace->counts_only ? (struct edges){0} : edges_build(selection);
    for (const struct edge *edge = edges.items; table.rows < edges.count; edge++)
        PACK_ROW(&table, edge->caller == NO_FUNCTION ? 0 : row_of[edge->caller] + 1,
                 row_of[edge->callee], edge->calls, PACK_TIMES(edge->inclusive));
    pack_table(section, &table);
    free(edges.items);
}

struct bytes section_of_functions(const struct selection *selection, const struct profile *own,
                                  const struct profile *other, const uint32_t *row_of)
{
    const struct trace_function *functions = selection->trace->functions.items;
    struct bytes section = {0};
    struct pack_table table = {0};
    for (size_t i = 0; i < own->rows.count; i++) {
        const struct profile_row *row = &own->rows.items[i];
        struct histogram second =
            i < other->rows.count ? other->rows.items[i].durations : (struct histogram){0};
        PACK_ROW(&table, functions[row->function].kind, functions[row->function].line, row->calls,
                 PACK_TIMES(row->inclusive), PACK_TIMES(row->exclusive),
                 PACK_SPREAD(row->durations), PACK_SPREAD(second));
    }
    pack_table(&section, &table);
    for (size_t i = 0; i < own->rows.count; i++)
        pack_text(&section, functions[own->rows.items[i].function].name);
    for (size_t i = 0; i < own->rows.count; i++) {
        const struct trace_function *function = &functions[own->rows.items[i].function];
        pack_text(&section, *function->file ? function->file : function->module);
    }
    add_edges(&section, selection, row_of);
    pack_compress(&section);
    return section;
}

static uint64_t weight_of(const struct tree_node *node)
{
    return MAX(node->inclusive.wall, node->inclusive.cpu);
}

static int compare_weights(const void *left, const void *right)
{
    return larger_first(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* By node: whether it is among the heaviest. A kept node's parent is kept. */
static bool *heaviest_nodes(const struct tree *tree, size_t max_nodes)
{
    uint64_t least = 0;
    size_t ties = SIZE_MAX; /* how many nodes of just that weight there is room for */
    if (tree->count > max_nodes) {
        uint64_t *weights = memory_new(tree->count, sizeof *weights);
        for (size_t i = 0; i < tree->count; i++)
            weights[i] = tree->items[i].depth <= MAX_TREE_DEPTH ? weight_of(&tree->items[i]) : 0;
        qsort(weights, tree->count, sizeof *weights, compare_weights);
        least = weights[max_nodes - 1];
        for (ties = 0; ties < max_nodes && weights[max_nodes - 1 - ties] == least;)
            ties++;
        free(weights);
    }
    bool *kept = memory_new(tree->count, sizeof *kept);
    kept[0] = true;
    for (size_t i = 1; i < tree->count; i++) {
        const struct tree_node *node = &tree->items[i];
        kept[i] = kept[node->parent] && node->depth <= MAX_TREE_DEPTH &&
                  (weight_of(node) > least || (weight_of(node) == least && ties));
        ties -= kept[i] && weight_of(node) == least;
    }
    return kept;
}

struct bytes section_of_tree(const struct tree *tree, size_t max_nodes, const uint32_t *row_of)
{
    bool *kept = heaviest_nodes(tree, max_nodes);
    struct pack_table table = {0};
    uint32_t at = 0, next_depth = 0;
    do {
        if (!kept[at])
            continue;
        const struct tree_node *node = &tree->items[at];
        struct times merged = {0};
        for (uint32_t child = node->first_child; child; child = tree->items[child].next_sibling)
            if (!kept[child])
                times_add(&merged, tree->items[child].inclusive);
        PACK_ROW(&table, next_depth - node->depth, at ? row_of[node->function] : 0, node->calls,
                 PACK_TIMES(at ? node->exclusive : (struct times){0}), PACK_TIMES(merged));
        next_depth = node->depth + 1;
    } while ((at = tree_next(tree, at, kept[at])));
    free(kept);

    struct bytes section = {0};
    bytes_add_number(&section, tree->count - table.rows);
    pack_table(&section, &table);
    pack_compress(&section);
    return section;
}

static void add_lane(struct pack_table *spans, const span_lane *lane, const uint32_t *row_of)
{
    uint64_t last_ns = 0;
    for (size_t i = 0; i < lane->count; i++) {
        const struct span *span = &lane->items[i];
        uint64_t length = span->end_ns - span->start_ns;
        PACK_ROW(spans, pack_near(span->start_ns, last_ns), length, row_of[span->function],
                 span->flags, span->calls, PACK_TIMES(span->inclusive));
        last_ns = span->end_ns;
    }
}

struct bytes section_of_timeline(const struct trace *trace, const struct timeline *timeline,
                                 const struct highlights *highlights, const uint32_t *row_of)
{
    struct bytes section = {0};
    bytes_add_number(&section, timeline->cell_ns);
    bytes_add_number(&section, timeline->depth_limit);
    bytes_add_number(&section, timeline->depth);

    struct pack_table threads = {0}, lanes = {0}, spans = {0}, slowest = {0};
    for (size_t i = 0; i < timeline->thread_count; i++) {
        const thread_lanes *thread = &timeline->threads[i];
        PACK_ROW(&threads, thread->count);
        for (size_t depth = 0; depth < thread->count; depth++) {
            PACK_ROW(&lanes, thread->items[depth].count);
            add_lane(&spans, &thread->items[depth], row_of);
        }
    }
    for (const struct highlight *call = highlights->items; slowest.rows < highlights->count; call++)
        PACK_ROW(&slowest, row_of[call->function], call->thread, call->depth, call->start_ns,
                 call->end_ns - call->start_ns, PACK_TIMES(call->duration));

    pack_table(&section, &threads);
    for (uint32_t i = 0; i < timeline->thread_count; i++) {
        char *name = describe_thread(trace, i);
        bytes_add_text(&section, name);
        free(name);
    }
    pack_table(&section, &lanes);
    pack_table(&section, &spans);
    pack_table(&section, &slowest);
    pack_compress(&section);
    return section;
}
