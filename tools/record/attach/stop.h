/* Stops one thread by ptrace, and lets it go on as if nothing had happened. */
#ifndef FTRACE_RECORD_ATTACH_STOP_H
#define FTRACE_RECORD_ATTACH_STOP_H

#include "sample/source/tracee.h"
#include "sample/source/transfer.h"

/* What a stop would do to a thread, from the least to the most. */
enum stop_cost {
    STOP_IS_FREE,          /* it waits in a call that goes on where it left off */
    STOP_DELAYS_WORK,      /* it is running */
    STOP_RESTARTS_TIMEOUT, /* it waits in a call that must be made anew */
    STOP_SPLITS_CALL,      /* it is in a transfer, or in a call that is not known here */
    STOP_IS_IMPOSSIBLE,
};

struct stop_forecast {
    enum stop_cost cost;
    uint64_t stack, pc; /* unless it is running */
};

/* Asks the kernel, and leaves the thread alone. */
struct stop_forecast stop_forecast(uint32_t tid);

/* Set `tracee.pid` and `tracee.tid`, and zero the rest. */
struct stop {
    struct tracee tracee;
    siginfo_t cause;
};

/* False, with the thread not attached, if it has ended, has a tracer, or is taking a signal. */
bool stop_begin(struct stop *stop);
/* For a thread whose registers have not been changed. */
void stop_end(struct stop *stop);

/* The rest is for a thread that has been sent on an errand. This runs it up to a system call, or
 * with `has_returned` to the end of one. False, with the thread let go, if anything else came. */
bool stop_at_call(struct stop *stop, long number, bool has_returned);
void stop_detach(const struct stop *stop);

#endif
