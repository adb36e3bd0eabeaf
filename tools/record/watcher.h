/* One who follows a recording while it goes on. The recorder cuts what its ring takes in into
 * slices, each a small, whole trace, and writes no file at the end. */
#ifndef FTRACE_RECORD_WATCHER_H
#define FTRACE_RECORD_WATCHER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct record_slice {
    FILE *file;              /* the watcher closes it */
    int failure;             /* if there is no file: an errno */
    uint64_t from_ns, to_ns; /* since the recording began */
    bool is_last;
};

/* The recorder drains nothing during a call, so only `end` may take long. */
struct record_watcher {
    uint64_t interval_ns;
    int streams[3]; /* what a command gets as its standard input, output and error */
    void *context;
    void (*begin)(void *context);
    void (*take)(void *context, struct record_slice slice);
    void (*end)(void *context);
    atomic_bool wants_snapshot; /* any thread may set it */
};

#endif
