/* Watches a thread that is inside a call and logs nothing, to learn how long it lives on, and
 * whether it is blocked or is running code that has no sites. */
#ifndef FTRACE_RECORD_SILENCE_H
#define FTRACE_RECORD_SILENCE_H

#include "ingest/ingest.h"
#include "record/census.h"
#include "record/vitals.h"

struct silence_look {
    uint64_t tick; /* 0 for none */
    struct thread_vitals vitals;
};

/* Zero is a thread that has not been watched. */
struct silence {
    uint64_t since_tick; /* its last event */
    uint64_t alive_tick;
    struct silence_look first, last;
};

/* What the threads of one pass share. */
struct silence_round {
    const struct shared *shared;
    const struct writer *writer;
    uint64_t tick; /* the threads' events have been read up to here, and they lived on */
    bool is_last;  /* before a snapshot or the end: no look is put off */
    unsigned looks;
};

/* For a thread that exists, once all its events are read. Tells the stream what is known. */
void silence_watch(struct silence *silence, struct silence_round *round, struct stream *stream,
                   const struct watched *thread);

static inline bool silence_ends_in_exec(const struct silence *silence)
{
    return silence->last.vitals.has_left && !silence->last.vitals.has_ended;
}

#endif
