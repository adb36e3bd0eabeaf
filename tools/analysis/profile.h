/* The flat profile: calls and times for each function. */
#ifndef FTRACE_ANALYSIS_PROFILE_H
#define FTRACE_ANALYSIS_PROFILE_H

#include "analysis/histogram.h"
#include "analysis/untimed.h"
#include "analysis/value_groups.h"

enum profile_grouping {
    GROUP_NONE,
    GROUP_THREAD,
    GROUP_PROCESS,
    GROUP_FILE,
    GROUP_MODULE,
    GROUP_TEMPLATE,
    GROUP_VALUE
};

struct profile_row {
    uint32_t function; /* NO_FUNCTION in a group's total */
    /* The index of the thread or process, or of the first function of the file, module or template.
     * Or a group in the profile's `values`. */
    uint32_t group;
    uint32_t flags_seen;    /* those of all its pieces together */
    bool is_estimated;      /* its inclusive time does not rest on its own entries and exits */
    bool has_unknown_calls; /* the selectors ask what counts cannot tell: `calls` is an estimate */
    uint32_t open;          /* while it is built by value: its frames on the stack */
    uint64_t calls;
    struct times inclusive, exclusive; /* inclusive counts a recursive function's time once */
    /* Of whole calls, in the selection's `call_time`. Empty if some calls were only counted, and
     * the sum is then the estimated length of one call, or 0. */
    struct histogram durations;
    uint64_t durations_sum;
    uint64_t away_ns; /* for which those calls were suspended */
};

struct profile {
    /* The shown functions that ran, by group and then function index. */
    ARRAY(struct profile_row) rows;
    ARRAY(struct profile_row) groups; /* totals of the shown functions, by group */
    uint64_t calls;                   /* these two take in every replayed function, shown or not */
    struct times total;
    bool has_unknown_calls; /* of any function, even one that has no row */
    struct value_groups values;
};

/* Works on count-mode traces too, where every time is zero. */
struct profile profile_build(const struct selection *selection, enum profile_grouping grouping);
/* Splits each function that has the value by it, and leaves out the other functions. It has no
 * `groups`. Inclusive time counts once among the nested calls of one function with one value. */
struct profile profile_build_by_value(const struct selection *selection, uint32_t slot);
/* Adds the figures of `from`, and takes over its durations. */
void profile_merge_row(struct profile_row *into, struct profile_row *from);
/* For a row of which some calls were only counted: those that were timed are no fair sample. */
void profile_drop_durations(struct profile_row *row, enum time_kind time);
/* The mean length of the row's calls, or 0 if it is not known. */
uint64_t profile_mean(const struct profile_row *row);
/* Puts the rows in a new order: the longest first. */
void profile_sort_by_inclusive(struct profile *profile, enum time_kind time);
void profile_free(struct profile *profile);

#endif
