/* The distinct stacks beneath chosen calls, with the time at the top of each. */
#ifndef FTRACE_ANALYSIS_PATHS_H
#define FTRACE_ANALYSIS_PATHS_H

#include "base/map.h"
#include "base/memory.h"

typedef ARRAY(uint32_t) function_path; /* outermost first */

/* Zero is empty. */
struct paths {
    ARRAY(struct path_node {
        uint32_t parent; /* 1 + its index, or 0 */
        uint32_t function;
        uint32_t chosen; /* the call's number, from 1, or 0 */
        double own_ns;
    })
    nodes;
    struct map index;
    uint32_t top; /* as `parent` */
};

/* One stack, and its time when it was last on top. */
struct path_end {
    const struct paths *paths;
    uint32_t node;
    double own_ns;
};

void paths_enter(struct paths *paths, uint32_t function, uint32_t chosen);
struct path_end paths_leave(struct paths *paths, double own_ns);
/* The functions from a chosen call, which must be on that stack, up to its end. */
void paths_spell(struct path_end end, uint32_t chosen, function_path *path);
void paths_free(struct paths *paths);

#endif
