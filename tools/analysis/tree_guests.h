/* Gives demoted guest functions their time, in a tree that has only exclusive times.
 *
 * No sample has a guest frame. So an untimed call ran in what looks like the time of its nearest
 * timed caller: that frame's own, and that of the native frames inside it. Each such call takes
 * the mean of its function's timed calls from there. The native frames move with their time, so no
 * native function's total changes. */
#ifndef FTRACE_ANALYSIS_TREE_GUESTS_H
#define FTRACE_ANALYSIS_TREE_GUESTS_H

#include "analysis/tree_node.h"

static inline bool function_is_demoted_guest(const struct trace_function *function)
{
    return function->is_demoted && function->kind == FUNCTION_GUEST;
}

/* `untimed_calls` has, by node, how many of its `calls` are untimed. It may add nodes. `moves`
 * gains what changed, unless it is NULL. */
void tree_guests_add_time(struct tree *tree, const struct trace *trace,
                          const uint64_t *untimed_calls, time_moves *moves);

#endif
