/* The calling-context tree: one node for each distinct stack, over all selected threads. */
#ifndef FTRACE_ANALYSIS_TREE_H
#define FTRACE_ANALYSIS_TREE_H

#include "analysis/tree_node.h"

/* With `fold_recursion`, a call to a function that is already on the path joins that node. */
struct tree tree_build(const struct selection *selection, bool fold_recursion);

/* What tree_build() moves, for the views that do not come from the tree. Empty at no cost unless a
 * guest function is demoted. free(moves.items) releases it. */
time_moves tree_guest_moves(const struct selection *selection);

/* The bottom-up tree: the shown functions under the root, and under each node its callers, to
 * `max_depth` levels. A node has the calls and, as `inclusive`, the exclusive time of its top
 * function when reached by that path; its `exclusive` is zero. It takes time in proportion to the
 * nodes of `tree` times `max_depth`. */
struct tree tree_invert(const struct tree *tree, const struct selection *selection,
                        uint32_t max_depth);

/* The node after `node` in a walk that visits parents before children; 0 at the end. Start at 0.
 * Without `descend` it passes over the node's children. */
uint32_t tree_next(const struct tree *tree, uint32_t node, bool descend);

#endif
