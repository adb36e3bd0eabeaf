/* Runs a command and records it, with all its descendants, into one file. */
#ifndef FTRACE_RECORD_RECORD_H
#define FTRACE_RECORD_RECORD_H

#include "base/error.h"
#include "record/options.h"

struct record_result {
    int exit_status; /* for `ftrace record` itself: the program's, 128+N, 125, 126 or 127 */
    uint64_t calls, samples, duration_ns, file_size;
    bool complete;
    struct error death; /* where a signal killed the program, to be said last; or "" */
};

/* Returns false, with `exit_status` set, if the command did not start or recording failed. */
bool record_run(const struct record_options *options, struct record_result *result,
                struct error *error);

#endif
