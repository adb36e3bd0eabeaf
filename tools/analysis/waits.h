/* Splits time off the CPU by the function that spent it, and what that waited for. */
#ifndef FTRACE_ANALYSIS_WAITS_H
#define FTRACE_ANALYSIS_WAITS_H

#include "analysis/selection.h"

struct wait_row {
    uint32_t function;
    uint32_t library_call; /* which `function` made, or NO_FUNCTION */
    char *seen;            /* as in struct call_values, or NULL */
    uint64_t calls, ns;
};

/* The longest first. */
struct waits {
    ARRAY(struct wait_row) rows;
    uint64_t ns;
};

struct waits waits_find(const struct selection *selection);
/* Those of one call and all that it called. */
struct waits waits_find_in_call(const struct selection *selection, uint64_t id, uint64_t start_ns,
                                uint64_t end_ns);
void waits_free(struct waits *waits);

static inline bool wait_is_known(const struct wait_row *row)
{
    return row->seen || row->library_call != NO_FUNCTION;
}

#endif
