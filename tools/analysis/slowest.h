/* The slowest single calls, and what sets each apart. */
#ifndef FTRACE_ANALYSIS_SLOWEST_H
#define FTRACE_ANALYSIS_SLOWEST_H

#include "analysis/coroutines.h"
#include "analysis/paths.h"
#include "analysis/selection.h"

/* What one function did inside a call, at any depth. Times are in the selected time. */
struct callee_share {
    double calls, inclusive_ns, exclusive_ns;
    uint32_t depth;           /* the greatest at which it ran */
    struct path_end heaviest; /* the stack on which it had most time of its own */
};

struct callee_difference {
    uint32_t function; /* NO_FUNCTION for the slow call's own code */
    struct callee_share here, typical;
};

struct slow_call {
    uint64_t id; /* as in struct call */
    uint32_t function, thread;
    uint64_t start_ns, end_ns;
    struct times duration;
    bool unfinished;
    uint64_t away_ns; /* for which it was suspended */

    /* From slowest_number(): among all calls of the function on its thread, from 1. */
    uint64_t ordinal;
    /* From slowest_explain(). */
    function_path stack; /* ending with the function */
    uint64_t *stack_ids; /* the calls there */
    /* The notable ones, by how much more time of their own they had than is typical. */
    ARRAY(struct callee_difference) differences;
    function_path path; /* from the function to the first of those, if that had more */
    bool has_culprit;
    uint32_t culprit; /* the innermost traced callee that has most of the time over the median */
};

struct slowest {
    ARRAY(struct slow_call) calls; /* the slowest first, in the selected time */
    uint64_t candidates;           /* how many calls were looked at */
    uint64_t median_ns;
    struct coroutines coroutines;
    enum time_kind time;
    bool adds_away; /* a call's time takes in that for which it was suspended */
};

/* The `limit` slowest calls of `function`. */
struct slowest slowest_find(const struct selection *selection, uint32_t function, size_t limit,
                            bool adds_away);

/* What the call was ranked by. */
static inline uint64_t slowest_time(const struct slowest *slowest, const struct slow_call *call)
{
    return times_get(call->duration, slowest->time) + (slowest->adds_away ? call->away_ns : 0);
}

/* A typical call is the mean of all its calls but the listed ones
 * that are slower than the median. */
void slowest_explain(struct slowest *slowest, const struct selection *selection);
/* Comes after slowest_explain(), which finds the thread on which each call began. */
void slowest_number(struct slowest *slowest, const struct selection *selection);
void slowest_free(struct slowest *slowest);

#endif
