/* Each function's figures and each edge's, as `report` and `graph` give them. */
#ifndef FTRACE_VIEW_SUMS_H
#define FTRACE_VIEW_SUMS_H

#include "analysis/edges.h"
#include "analysis/tree.h"

/* Of a function's whole calls, in one kind of time. */
struct spread {
    uint64_t count, median, p99, max;
    uint64_t usual; /* the median of its outermost calls, which hold its recursive ones */
};

struct figures {
    bool ran, is_estimated, has_unknown_calls;
    uint64_t calls;
    struct times inclusive, exclusive;
    struct spread spread[2]; /* by kind of time */
};

/* Fills in `functions`, by index, but for the spreads. The edges are in no order, and may lack
 * `outermost`. `tree` is the selection's, with recursion not folded. */
struct edges sums_find(const struct selection *selection, const struct tree *tree,
                       struct figures *functions);

#endif
