/* What to record, and how. */
#ifndef FTRACE_RECORD_OPTIONS_H
#define FTRACE_RECORD_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "trace/contents.h"

#include "base/memory.h"
#include "record/subjects.h"
#include "record/watcher.h"

/* A call of a function that the name fits, and that lasts longer, gets a snapshot. */
struct record_trigger {
    const char *name;
    uint64_t limit_ns;
};

struct record_options {
    char *const *command; /* ends with NULL; ignored if the subjects are running already */
    struct subjects subjects;
    struct trace_rank rank;
    const char *output;
    const char *runtime; /* the path of libftrace.so */
    const char *guest;   /* "auto" or a VM's name, or NULL to load no adapter */
    bool counts_only;
    bool paused;
    bool sampled_clock;
    bool sample;
    uint64_t ring_bytes; /* 0 keeps everything */
    const char *const *include, *const *exclude;
    size_t include_count, exclude_count;
    /* The share of a thread's time that timing may take, or 0; and what is timed whatever it takes.
     */
    double budget;
    const char *const *keep;
    size_t keep_count;
    const struct record_trigger *triggers; /* these need a ring */
    size_t trigger_count;
    uint64_t most_snapshots; /* for triggers, and as many again for crashes */
    const char *const *args; /* the functions whose parameters and results are kept */
    size_t args_count;
    ARRAY(const char *) libcalls;   /* globs of the libraries' functions to record */
    struct record_watcher *watcher; /* needs a ring. May be NULL */
    /* Receives each warning and notice: a sentence, as in struct error. */
    void (*notify)(const char *message);
};

#endif
