/* Pairs up the functions of two runs, and holds their growth to limits. */
#ifndef FTRACE_ANALYSIS_DIFF_H
#define FTRACE_ANALYSIS_DIFF_H

#include "analysis/selection.h"

struct diff_side {
    const struct trace_function *function; /* NULL if this build has no such function */
    uint64_t calls;
    struct times inclusive, exclusive;
};

struct diff_row {
    struct diff_side old, new;
    bool calls_fail, time_fails; /* never, if either side's count is not known */
};

/* The growth that is allowed: any, for a negative percentage. Time is the selected, inclusive. */
struct diff_limits {
    double calls_percent, time_percent;
    uint64_t noise_ns; /* growth of up to this much time never fails */
};

struct diff {
    ARRAY(struct diff_row) rows; /* the shown functions that ran in either; free() releases it */
    struct diff_side old_total, new_total;
};

/* Edits move functions, and builds happen in different folders. So functions pair by name and
 * path; those that remain pair by name and file name, and at last by a name that is unique. */
struct diff diff_build(const struct selection *old, const struct selection *new,
                       const struct diff_limits *limits);

#endif
