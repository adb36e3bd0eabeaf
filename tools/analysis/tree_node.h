/* What a calling-context tree is made of. tree.h builds one. */
#ifndef FTRACE_ANALYSIS_TREE_NODE_H
#define FTRACE_ANALYSIS_TREE_NODE_H

#include "analysis/selection.h"

/* Links are indexes. Node 0 is the root, which has no function and holds the total time; as a child
 * or a sibling, 0 means none. A parent's index is lower than its children's. */
struct tree_node {
    uint32_t function, parent;
    uint32_t first_child, next_sibling; /* the longest first, in the selected time */
    uint32_t depth;                     /* 0 at the root */
    /* Its calls are an estimate: it, or a frame on its path, may have had no events. A function's
     * nodes still add up to its exact count. */
    bool is_estimated;
    uint64_t calls;
    struct times inclusive, exclusive;
};

/* free(tree.items) releases it. */
struct tree {
    struct tree_node *items;
    size_t count, capacity;
};

/* How a node changed when demoted guest functions were given their time. The times are differences,
 * modulo 2^64. */
struct time_move {
    uint32_t function, caller; /* `caller` is NO_FUNCTION at the root */
    struct times exclusive;
    struct times inclusive; /* 0 if the function is also further out on the node's path */
};
typedef ARRAY(struct time_move) time_moves;

#endif
