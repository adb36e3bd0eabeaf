/* The slowest few calls of every function, by wall time and by CPU time. */
#ifndef FTRACE_VIEW_HIGHLIGHTS_H
#define FTRACE_VIEW_HIGHLIGHTS_H

#include "analysis/selection.h"

struct highlight {
    uint64_t id; /* as in struct call */
    uint32_t function, thread, depth;
    uint64_t start_ns, end_ns;
    struct times duration;
};

/* free(highlights.items) releases it. */
struct highlights {
    struct highlight *items;
    size_t count, capacity;
};

/* Five of each kind for each function, without repeats. Of more than 20,000 in all, it keeps the
 * longest. */
struct highlights highlights_find(const struct selection *selection);

#endif
