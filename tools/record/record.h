/* Runs a command and records it, with all its descendants, into one file. */
#ifndef FTRACE_RECORD_RECORD_H
#define FTRACE_RECORD_RECORD_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct record_options {
    char *const *command; /* ends with NULL */
    const char *output;
    const char *runtime; /* the path of libftrace.so */
    bool counts_only;
    bool paused;
    bool sampled_clock;
    bool sample;
    uint64_t ring_bytes; /* 0 keeps everything */
    const char *const *include, *const *exclude;
    size_t include_count, exclude_count;
    /* Receives each warning and notice: a sentence, as in struct error. */
    void (*notify)(const char *message);
};

struct record_result {
    int exit_status; /* for `ftrace record` itself: the program's, 128+N, 125, 126 or 127 */
    uint64_t calls, samples, duration_ns, file_size;
    bool complete;
};

/* Returns false, with `exit_status` set, if the command did not start or recording failed. */
bool record_run(const struct record_options *options, struct record_result *result,
                struct error *error);

#endif
