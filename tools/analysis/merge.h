/* The flat profile of many files, which are opened one at a time so that memory goes to their
 * functions; and how each function's figures spread over the files, which are a job's ranks. */
#ifndef FTRACE_ANALYSIS_MERGE_H
#define FTRACE_ANALYSIS_MERGE_H

#include "analysis/profile.h"

enum measure { MEASURE_EXCLUSIVE, MEASURE_INCLUSIVE, MEASURE_CALLS, MEASURES };

/* A file in which the function did not run counts as 0. */
struct spread {
    uint64_t least, greatest;
    double mean;
    uint32_t file; /* that has the greatest */
};

struct merge_file {
    uint64_t calls;
    bool has_unknown_calls;
    struct times total;
    struct times in_mpi; /* known only where samples or library calls show MPI's functions */
};

struct merge {
    struct trace *outline; /* the caller's, from trace_outline_begin() */
    ARRAY(struct merge_file) files;
    ARRAY(struct merge_function) functions; /* as in the outline */
    struct profile sum;                     /* it has rows only after merge_end() */
};

/* Adds a selection of one file, and its flat profile, which this frees. */
void merge_add(struct merge *merge, const struct selection *selection, struct profile *profile);
/* Ends the outline, and hands over the profile, as profile_build() would give it for all files. */
struct profile merge_end(struct merge *merge, enum time_kind call_time);

/* Of a row of that profile. */
struct spread merge_spread(const struct merge *merge, const struct profile_row *row,
                           enum measure measure, enum time_kind time);

/* The file that the others wait for. All ranks end together, so their totals cannot tell. */
struct laggard {
    enum {
        LAG_UNKNOWN,     /* nothing differs */
        LAG_OUTSIDE_MPI, /* it has the most time outside MPI, less that within */
        LAG_IN_FUNCTION, /* its `measure` of `row` is the furthest above any function's mean */
    } basis;
    uint32_t file;
    const struct profile_row *row;
    enum measure measure;
};
struct laggard merge_laggard(const struct merge *merge, const struct profile *profile,
                             enum time_kind time);

void merge_free(struct merge *merge);

#endif
