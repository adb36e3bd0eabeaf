#include "analysis/edges.h"

#include "base/map.h"

struct open_edge {
    struct edge edge;
    uint32_t open; /* calls along it on the stack */
};

struct graph {
    ARRAY(struct open_edge) edges;
    struct map index; /* 1 + the edge, by caller and callee */
    char padding[CACHE_LINE];
};

static size_t find_edge(struct graph *graph, uint32_t caller, uint32_t callee)
{
    uint64_t key = (uint64_t)caller << 32 | callee;
    uint64_t found = map_get(&graph->index, key);
    if (!found) {
        ARRAY_ADD(graph->edges)->edge = (struct edge){.caller = caller, .callee = callee};
        map_put(&graph->index, key, found = graph->edges.count);
    }
    return found - 1;
}

static void graph_enter(void *context, struct call *call)
{
    struct graph *graph = context;
    call->user =
        find_edge(graph, call->caller ? call->caller->function : NO_FUNCTION, call->function);
    graph->edges.items[call->user].open++;
}

static void graph_leave(void *context, struct call *call)
{
    struct open_edge *item = &((struct graph *)context)->edges.items[call->user];
    item->edge.calls += call->flags & CALL_COUNTS;
    if (!(call->flags & CALL_RECURSIVE))
        times_add(&item->edge.outermost, call->inclusive);
    if (!--item->open)
        times_add(&item->edge.inclusive, call->inclusive);
}

static int compare_edges(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    return a->caller != b->caller ? larger_first(b->caller, a->caller)
                                  : larger_first(b->callee, a->callee);
}

struct edges edges_build(const struct selection *selection)
{
    static const struct replay_consumer consumer = {graph_enter, graph_leave};
    size_t workers = selection_workers(selection);
    struct graph *graphs = memory_new(workers, sizeof *graphs);
    selection_replay_parallel(selection, &consumer, graphs, sizeof *graphs, workers);

    struct edges edges = {0};
    ARRAY_RESERVE(edges, 1);
    for (size_t i = 0; i < workers; i++) {
        for (size_t e = 0; e < graphs[i].edges.count; e++)
            *ARRAY_ADD(edges) = graphs[i].edges.items[e].edge;
        free(graphs[i].edges.items);
        map_free(&graphs[i].index);
    }
    free(graphs);

    qsort(edges.items, edges.count, sizeof *edges.items, compare_edges);
    size_t distinct = 0;
    for (size_t i = 0; i < edges.count; i++) {
        struct edge edge = edges.items[i];
        if (!distinct || compare_edges(&edges.items[distinct - 1], &edge) != 0) {
            edges.items[distinct++] = edge;
            continue;
        }
        struct edge *sum = &edges.items[distinct - 1];
        sum->calls += edge.calls;
        times_add(&sum->inclusive, edge.inclusive);
        times_add(&sum->outermost, edge.outermost);
    }
    edges.count = distinct;
    return edges;
}

const struct edge *edges_find(const struct edges *edges, uint32_t caller, uint32_t callee)
{
    struct edge key = {.caller = caller, .callee = callee};
    return bsearch(&key, edges->items, edges->count, sizeof key, compare_edges);
}
