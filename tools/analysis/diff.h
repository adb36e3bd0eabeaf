/* Pairs up the functions of two runs, and holds their growth to limits. */
#ifndef FTRACE_ANALYSIS_DIFF_H
#define FTRACE_ANALYSIS_DIFF_H

#include "analysis/selection.h"

struct diff_side {
    const struct trace_function *function; /* NULL if this build has no such function */
    uint64_t calls;
    struct times inclusive, exclusive;
    bool has_unknown_calls, is_estimated; /* the second is of its times */
};

struct diff_row {
    struct diff_side old, new;
    bool is_guess;               /* that the two are one function */
    bool calls_fail, time_fails; /* never, if the figure is not exact on both sides */
};

static inline bool diff_knows_calls(const struct diff_row *row)
{
    return !row->old.has_unknown_calls && !row->new.has_unknown_calls;
}

static inline bool diff_knows_time(const struct diff_row *row)
{
    return diff_knows_calls(row) && !row->old.is_estimated && !row->new.is_estimated;
}

/* The growth that is allowed: any, for a negative percentage. Time is the selected, inclusive. */
struct diff_limits {
    double calls_percent, total_calls_percent, time_percent;
    uint64_t min_calls; /* a function with fewer in the new run never fails on its calls */
    uint64_t noise_ns;  /* growth of up to this much time never fails */
    bool allows_new;    /* a function that the old build lacks never fails */
};

struct diff {
    ARRAY(struct diff_row) rows; /* the shown functions that ran in either; free() releases it */
    struct diff_side old_total, new_total; /* of all functions, shown or not */
    struct diff_row sum;                   /* the calls of the rows that know them */
};

/* Edits move functions, and builds happen in different folders. So functions pair by name and
 * path; those that remain pair by name and file name, and then by a name that is unique. A lambda's
 * number is no part of its name here, and its variable is. What is left in a file then pairs, as a
 * guess, with a function that differs only in its types or its variable. */
struct diff diff_build(const struct selection *old, const struct selection *new,
                       const struct diff_limits *limits);

#endif
