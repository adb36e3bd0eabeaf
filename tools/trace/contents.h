/* An open trace: what one or more files hold, apart from the events, which replay.h delivers.
 * All text is as the user's program gave it: any bytes but NUL, and never a null pointer. */
#ifndef FTRACE_TRACE_CONTENTS_H
#define FTRACE_TRACE_CONTENTS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "trace/ending.h"
#include "trace/value.h"

enum function_kind {
    FUNCTION_NATIVE,
    FUNCTION_GUEST,
    FUNCTION_SAMPLED, /* untraced code seen by the sampler: it has time and no call count */
    FUNCTION_KINDS
};

/* Kind, name, file and line identify a function, across modules, processes and files. */
struct trace_function {
    const char *name, *short_name, *file;
    const char *module; /* the first program or library in which it was seen */
    uint32_t line;
    enum function_kind kind;
    bool excluded; /* left out by `record --include/--exclude`: its count is unknown, not zero */
    /* A budget had it counted and not timed, for some of the run. Its calls are then those of the
     * replay plus its threads' `counts`, exactly, and its times are estimates. */
    bool is_demoted;
    bool may_hide_callers; /* it is demoted, and is not known to call nothing */
};

/* Whether its inclusive time rests on samples or on a mean, and not on its entries and exits. */
static inline bool function_is_estimated(const struct trace_function *function)
{
    return function->is_demoted || function->excluded || function->kind == FUNCTION_SAMPLED;
}

/* A process from its start or exec to its end or next exec. */
struct trace_process {
    const char *name;
    uint32_t pid;
    uint32_t file; /* index into trace.files */
    struct process_ending ending;
};

struct trace_count {
    uint32_t function;
    uint64_t calls;
};

struct trace_thread {
    const char *name;
    uint32_t tid;
    uint32_t process; /* index into trace.processes */
    uint64_t start_ns, end_ns;
    uint64_t calls;
    uint64_t waited_ns;          /* for the recorder; charged to no function */
    ARRAY(uint32_t) open_at_end; /* functions that never returned, outermost first */
    /* With those: how long it had had no event at its end, and how much of that was off the CPU. */
    uint64_t silent_ns, blocked_ns;
    bool is_still_open; /* they end only because the file is a snapshot */
    /* Calls that have no events: all in count mode, and those of demoted functions. `calls`
     * includes them. A function has at most one row, and no row is 0. */
    ARRAY(struct trace_count) counts;
};

/* From `ns` on, a process, and the children that it forks, count a function or time it again. */
struct trace_policy {
    uint64_t ns;
    uint32_t pid, function;
    bool is_counted;
};

enum trace_clock { TRACE_CLOCK_CYCLES, TRACE_CLOCK_MONOTONIC, TRACE_CLOCK_SAMPLED, TRACE_CLOCKS };

/* A process's place in a parallel job. `count` is 0 if it is in none. */
struct trace_rank {
    uint32_t number, count;
};

struct trace_file {
    const char *path;
    uint64_t size;
    uint32_t format_version;
    const char *host, *platform;
    ARRAY(const char *) command;
    struct trace_rank rank;
    uint64_t started_unix_ns;
    uint64_t start_ns, end_ns; /* on the trace's timeline */
    bool counts_only;          /* recorded with --mode count */
    bool regions_only;         /* recorded with --paused, or by ftrace_start() */
    bool ring;                 /* recorded with --ring */
    double budget;             /* the share of time that timing could cost; 0 for no limit */
    /* In order of time. A ring keeps only each function's first. */
    ARRAY(struct trace_policy) policies;
    /* From here on, in any process, a demoted frame may lie unseen between two timed ones.
     * UINT64_MAX if none ever can. */
    uint64_t hiding_from_ns;
    bool has_samples;
    bool has_exit_status;
    int exit_status; /* negative: killed by that signal */

    enum trace_clock clock;
    double ticks_per_ns;
    double resolution_ns; /* the smallest step that the clock takes */
    double hook_ns;       /* the mean calibrated cost of one event */
    /* With the sampled clock, how late a timestamp can be: for 99% of the run, and at worst. */
    uint64_t error_ns, worst_error_ns;

    ARRAY(const char *) problems; /* sentences that say what is missing; none if it is complete */
    ARRAY(const char *) notes;    /* sentences that qualify the figures */
};

/* Times are nanoseconds since the earliest file's recording began. Treat it all as read-only. */
struct trace {
    ARRAY(struct trace_file) files;
    ARRAY(struct trace_function) functions; /* called or not */
    ARRAY(struct trace_process) processes;
    ARRAY(struct trace_thread) threads;
    ARRAY(struct trace_key) keys;
    uint64_t calls, duration_ns;
    /* Before this, a ring has let counts and samples go while it kept a block of events that spans
     * them, so a profile would give all the time to what is timed. 0 in any other trace. */
    uint64_t whole_from_ns;
    bool complete;    /* false if anything is missing; a replay that meets damage also clears it */
    bool counts_only; /* true if any file is */
    bool has_samples; /* true if any file has */
    bool has_values;  /* some call has */
    bool has_counters;
    bool has_waits; /* some call was seen to be blocked. That is no value for `has_values` */
    struct trace_store *store;
};

/* What one thread's `counts` gained of a function, at unknown moments in a span of time. */
struct trace_count_span {
    uint32_t thread;
    struct trace_count count;
    uint64_t start_ns, end_ns;
};

#endif
