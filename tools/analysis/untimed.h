/* The calls that have no events: all in count mode, and those of demoted functions. The trace knows
 * their thread and roughly when they were made, and not their stack or length. */
#ifndef FTRACE_ANALYSIS_UNTIMED_H
#define FTRACE_ANALYSIS_UNTIMED_H

#include "analysis/selection.h"

struct untimed_row {
    uint32_t thread, function;
    uint64_t calls;
};

struct untimed {
    /* The selected ones. A thread and function may have several rows. */
    ARRAY(struct untimed_row) rows;
    /* The rest are by function, and NULL unless a function is demoted. */
    uint64_t *calls;
    /* The selectors ask what counts cannot tell, so any count of the function's is an estimate. */
    bool *is_unknown;
};

struct untimed untimed_find(const struct selection *selection);
void untimed_free(struct untimed *untimed);

/* An edge, or a node of a tree, by which a function was reached. */
struct untimed_place {
    uint32_t function;
    uint64_t calls;  /* its timed calls, to which untimed_spread() adds */
    uint64_t own_ns; /* the function's exclusive CPU time there */
};

/* Shares out each function's untimed calls among its places, by an estimate, so that they still add
 * up exactly. A function that has `calls` needs a place: give it one at the root if it has none. */
void untimed_spread(const struct untimed *untimed, const struct trace *trace,
                    struct untimed_place *places, size_t count);

#endif
