/* The calling-context tree: one node for each distinct stack, over all selected threads. */
#ifndef FTRACE_ANALYSIS_TREE_H
#define FTRACE_ANALYSIS_TREE_H

#include "analysis/selection.h"

/* Links are indexes. Node 0 is the root, which has no function and holds the total time; as a child
 * or a sibling, 0 means none. A parent's index is lower than its children's. */
struct tree_node {
    uint32_t function, parent;
    uint32_t first_child, next_sibling; /* the longest first, in the selected time */
    uint32_t depth;                     /* 0 at the root */
    uint64_t calls;
    struct times inclusive, exclusive;
};

/* free(tree.items) releases it. */
struct tree {
    struct tree_node *items;
    size_t count, capacity;
};

/* With `fold_recursion`, a call to a function that is already on the path joins that node. */
struct tree tree_build(const struct selection *selection, bool fold_recursion);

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
