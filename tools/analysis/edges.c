#include "analysis/edges.h"

#include "analysis/tree.h"
#include "base/map.h"

struct open_edge {
    struct edge edge; /* first, for compare_edges() */
    uint32_t open;    /* calls along it on the stack */
    uint64_t own_ns;
    /* The flags that some piece along it lacked. 0 if the edge is here only to be marked. */
    uint32_t flags_lacked;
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
    if (!call_has_unsure_caller(call))
        return;
    graph->edges.items[call->user].edge.is_estimated = true;
    /* The call may have come straight from the timed frame beyond, whose edge then lacks it. */
    const struct call *timed = call->caller;
    while (timed && timed->flags & CALL_ESTIMATED)
        timed = timed->caller;
    if (timed != call->caller) {
        size_t beyond = find_edge(graph, timed ? timed->function : NO_FUNCTION, call->function);
        graph->edges.items[beyond].edge.is_estimated = true;
    }
}

static void graph_leave(void *context, struct call *call)
{
    struct open_edge *item = &((struct graph *)context)->edges.items[call->user];
    item->edge.calls += call->flags & CALL_COUNTS;
    item->own_ns += call->exclusive.cpu;
    item->flags_lacked |= ~call->flags;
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

/* Moves every edge to the first graph. */
static void merge(struct graph *graphs, size_t count)
{
    for (const struct graph *graph = graphs + 1; graph < graphs + count; graph++) {
        for (size_t i = 0; i < graph->edges.count; i++) {
            const struct open_edge *part = &graph->edges.items[i];
            size_t index = find_edge(graphs, part->edge.caller, part->edge.callee);
            struct open_edge *sum = &graphs->edges.items[index];
            sum->edge.calls += part->edge.calls;
            sum->edge.is_estimated |= part->edge.is_estimated;
            times_add(&sum->edge.inclusive, part->edge.inclusive);
            times_add(&sum->edge.outermost, part->edge.outermost);
            sum->own_ns += part->own_ns;
            sum->flags_lacked |= part->flags_lacked;
        }
    }
}

/* Leaves the edges that were seen, in order, and one from the root to any function that has only
 * untimed calls. The index is then stale. */
static void keep_seen(struct graph *graph, const struct trace *trace, const struct untimed *untimed)
{
    bool *has_edge = memory_new(trace->functions.count, sizeof *has_edge);
    size_t kept = 0;
    for (size_t i = 0; i < graph->edges.count; i++) {
        if (graph->edges.items[i].flags_lacked) {
            has_edge[graph->edges.items[i].edge.callee] = true;
            graph->edges.items[kept++] = graph->edges.items[i];
        }
    }
    graph->edges.count = kept;
    for (uint32_t i = 0; i < trace->functions.count && untimed->calls; i++)
        if (untimed->calls[i] && !has_edge[i])
            *ARRAY_ADD(graph->edges) =
                (struct open_edge){.edge = {.caller = NO_FUNCTION, .callee = i}};
    free(has_edge);
    ARRAY_RESERVE(graph->edges, 1);
    qsort(graph->edges.items, graph->edges.count, sizeof *graph->edges.items, compare_edges);
}

static void add_untimed(struct graph *graph, const struct trace *trace,
                        const struct untimed *untimed)
{
    struct open_edge *items = graph->edges.items;
    struct untimed_place *places = memory_new(graph->edges.count, sizeof *places);
    for (size_t i = 0; i < graph->edges.count; i++)
        places[i] =
            (struct untimed_place){items[i].edge.callee, items[i].edge.calls, items[i].own_ns};
    untimed_spread(untimed, trace, places, graph->edges.count);
    for (size_t i = 0; i < graph->edges.count; i++)
        items[i].edge.calls = places[i].calls;
    free(places);
}

/* Whether any edge into the function may have calls that no event shows. */
static bool has_unseen_callers(const struct untimed *untimed, uint32_t function)
{
    return untimed->calls && (untimed->calls[function] || untimed->is_unknown[function]);
}

static bool has_unseen_callees(const struct trace *trace, uint32_t function)
{
    return function != NO_FUNCTION && trace->functions.items[function].may_hide_callers;
}

/* Native frames move under guest frames with their time, which can make new edges. */
static void add_guest_time(struct graph *graph, const struct selection *selection)
{
    time_moves moves = tree_guest_moves(selection);
    for (const struct time_move *move = moves.items; move < moves.items + moves.count; move++) {
        size_t index = find_edge(graph, move->caller, move->function);
        struct open_edge *item = &graph->edges.items[index];
        times_add(&item->edge.inclusive, move->inclusive);
        times_add(&item->edge.outermost, move->inclusive);
        item->flags_lacked |= CALL_COUNTS;
    }
    free(moves.items);
}

struct edges edges_build(const struct selection *selection)
{
    static const struct replay_consumer consumer = {graph_enter, graph_leave};
    const struct trace *trace = selection->trace;
    size_t workers = selection_workers(selection);
    struct graph *graphs = memory_new(workers, sizeof *graphs);
    selection_replay_parallel(selection, &consumer, graphs, sizeof *graphs, workers);
    merge(graphs, workers);
    add_guest_time(graphs, selection);
    struct untimed untimed = untimed_find(selection);
    keep_seen(graphs, trace, &untimed);
    if (untimed.calls)
        add_untimed(graphs, trace, &untimed);

    struct edges edges = {0};
    ARRAY_RESERVE(edges, graphs->edges.count + 1);
    for (size_t i = 0; i < graphs->edges.count; i++) {
        struct edge edge = graphs->edges.items[i].edge;
        bool is_only_sampled =
            !edge.calls && !(graphs->edges.items[i].flags_lacked & CALL_ESTIMATED);
        edge.is_estimated |= is_only_sampled || has_unseen_callers(&untimed, edge.callee) ||
                             has_unseen_callees(trace, edge.caller);
        *ARRAY_ADD(edges) = edge;
    }
    for (size_t i = 0; i < workers; i++) {
        free(graphs[i].edges.items);
        map_free(&graphs[i].index);
    }
    free(graphs);
    untimed_free(&untimed);
    return edges;
}

const struct edge *edges_find(const struct edges *edges, uint32_t caller, uint32_t callee)
{
    struct edge key = {.caller = caller, .callee = callee};
    return bsearch(&key, edges->items, edges->count, sizeof key, compare_edges);
}

bool edges_exact_calls(const struct edges *edges, const struct trace *trace,
                       const struct untimed *untimed, uint32_t caller, uint32_t callee,
                       uint64_t *calls, struct error *error)
{
    const struct edge *edge = edges_find(edges, caller, callee);
    const char *from = trace->functions.items[caller].name,
               *to = trace->functions.items[callee].name;
    bool is_callee = has_unseen_callers(untimed, callee);
    *calls = edge ? edge->calls : 0;
    if (is_callee && !trace->functions.items[callee].is_demoted)
        return fail(error,
                    "the count of '%s -> %s' is not known: --under or --depth depends on frames "
                    "that were not timed. Leave it out, or record without --budget.",
                    from, to);
    if (is_callee || has_unseen_callees(trace, caller))
        return fail(error,
                    "the count of '%s -> %s' is not known: the budget had '%s' counted and not "
                    "timed, and a count does not say who called whom. Record without --budget, or "
                    "keep it timed with --keep.",
                    from, to, is_callee ? to : from);
    if (edge && edge->is_estimated)
        return fail(error,
                    "the count of '%s -> %s' is not known: a function that the budget had counted "
                    "and not timed could have been between them. Record without --budget, or name "
                    "with --keep those that `ftrace info` lists as hiding callers.",
                    from, to);
    return true;
}
