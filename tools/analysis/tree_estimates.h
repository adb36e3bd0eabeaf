/* Completes a tree with what its replay could not show. Nodes have their exclusive times, and are
 * not yet linked to their children. */
#ifndef FTRACE_ANALYSIS_TREE_ESTIMATES_H
#define FTRACE_ANALYSIS_TREE_ESTIMATES_H

#include "analysis/tree_node.h"

static inline bool function_is_demoted_guest(const struct trace_function *function)
{
    return function->is_demoted && function->kind == FUNCTION_GUEST;
}

/* Adds the untimed calls, and marks the nodes whose calls are estimates. No sample has a guest
 * frame, so each untimed call of a guest function takes the mean time of its timed calls from its
 * callers; `moves` gains what that changed. */
void tree_estimates_add(struct tree *tree, const struct selection *selection, time_moves *moves);

#endif
