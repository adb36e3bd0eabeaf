/* Has one thread of a process run a script: the one that will least notice, at a moment when that
 * is safe. No other is stopped. */
#ifndef FTRACE_RECORD_ATTACH_BORROW_H
#define FTRACE_RECORD_ATTACH_BORROW_H

#include "record/attach/program.h"
#include "record/attach/stop.h"

struct loan {
    bool loads;           /* the script calls dlopen() */
    uint64_t deadline_ns; /* for finding a thread, by CLOCK_MONOTONIC */
    /* Adds the calls, once it is known where the script will be. */
    void (*write)(struct script *script, void *context);
    void *context;

    /* Set by borrow_thread(). */
    struct stop stop;
    struct errand errand;
};

/* On success the thread is still stopped, and sets out when it is let go. */
bool borrow_thread(const struct program *program, struct loan *loan);
/* For one that has been let go: true once it has run the script, or has ended. */
bool borrow_is_over(const struct loan *loan);

#endif
