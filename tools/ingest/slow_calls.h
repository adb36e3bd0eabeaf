/* Finds the calls that last longer than a limit, as their events are taken in. A call's length is
 * as `slowest` has it, but for the hooks: without waits for the recorder, or time suspended. */
#ifndef FTRACE_INGEST_SLOW_CALLS_H
#define FTRACE_INGEST_SLOW_CALLS_H

#include "trace/writer.h"

#define SLOW_CALLS_NO_LIMIT UINT64_MAX

struct long_call {
    uint64_t id; /* as in the file */
    uint32_t function, tid;
    uint64_t ns, limit_ns;
    bool has_returned; /* or was unwound */
    bool is_open;      /* it may be told of again */
};

/* Zero watches nothing. */
struct slow_calls {
    uint64_t (*limit_ns)(void *context, const struct trace_function *function);
    /* On any thread that feeds a stream, and on several at once. */
    void (*found)(void *context, const struct long_call *call);
    void *context;
    ARRAY(uint64_t) limits_ns; /* by function */
};

/* Asks for the limits of the functions that the writer has gained. */
void slow_calls_learn(struct slow_calls *slow, const struct writer *writer);

static inline bool slow_calls_watches(const struct slow_calls *slow, uint32_t function)
{
    return function < slow->limits_ns.count &&
           slow->limits_ns.items[function] != SLOW_CALLS_NO_LIMIT;
}

/* Tells of a call of a watched function, if its `ticks` pass the limit by `margin_ns`. */
void slow_calls_judge(const struct slow_calls *slow, const struct writer *writer,
                      struct long_call call, int64_t ticks, uint64_t margin_ns);

#endif
