/* The call graph: who called whom, how often and for how long. */
#ifndef FTRACE_ANALYSIS_EDGES_H
#define FTRACE_ANALYSIS_EDGES_H

#include "analysis/untimed.h"

struct edge {
    uint32_t caller; /* NO_FUNCTION for the calls at the root of a stack */
    uint32_t callee;
    uint64_t calls;
    /* `calls` cannot be known. The edges into a function still add up to its exact count. */
    bool is_estimated;
    struct times inclusive; /* while a call along this edge was open: recursion counts once */
    struct times outermost; /* its part of the callee's inclusive time in the flat profile */
};

/* By caller, then callee. free(edges.items) releases it. */
struct edges {
    struct edge *items;
    size_t count, capacity;
};

/* Every replayed edge, whether or not its ends are shown. */
struct edges edges_build(const struct selection *selection);
/* NULL if there is no such edge. */
const struct edge *edges_find(const struct edges *edges, uint32_t caller, uint32_t callee);

/* The calls along an edge, present or not, for a caller that needs them exactly. `untimed` is the
 * selection's, and `edges` were built with its `options.timed_only`. Fails with the cause and the
 * fix if they cannot be known. */
bool edges_exact_calls(const struct edges *edges, const struct trace *trace,
                       const struct untimed *untimed, uint32_t caller, uint32_t callee,
                       uint64_t *calls, struct error *error);

#endif
