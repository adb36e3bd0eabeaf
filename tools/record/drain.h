/* Moves events from the threads' chunks into the trace, and frees what dead threads held. */
#ifndef FTRACE_RECORD_DRAIN_H
#define FTRACE_RECORD_DRAIN_H

#include "ingest/ingest.h"
#include "record/counters.h"
#include "record/shared.h"

struct drain_hooks {
    void *context;
    /* As in struct ingest_hooks. `event->owner` is the thread's struct slot. */
    void (*blob)(void *context, const struct ingest_event *event, enum blob type,
                 const uint8_t *bytes, size_t size);
    void (*process_ended)(void *context, uint32_t process);
    /* May be NULL. `pid` is in our namespace, or is 0. */
    void (*thread_ended)(void *context, uint32_t process, uint32_t pid, struct stream_top top);
    /* A thread that logs next to nothing has counted a few calls of these functions. May be NULL.
     */
    void (*has_rare_calls)(void *context, uint32_t tid, const id_list *ids);
    /* As in struct endings. */
    void (*crashed)(void *context, uint32_t pid, int signal);
};

enum drain_depth {
    DRAIN_FULL_CHUNKS, /* leaves alone the cache lines that threads are writing */
    DRAIN_ALL,
    DRAIN_AND_REAP, /* and asks the system which threads and processes are gone */
};

struct drain_pass {
    size_t chunks;   /* and tapes, handed back to their threads */
    size_t threads;  /* alive */
    bool may_wait;   /* a thread may be about to block: pass again within LOOKOUT_PERIOD_NS */
    bool has_stalls; /* a stream is waiting for another: pass again, with DRAIN_ALL */
};

struct drain *drain_open(struct shared *shared, struct writer *writer, uint64_t start_tick,
                         const struct drain_hooks *hooks);
struct ingest *drain_ingest(struct drain *drain);
struct drain_pass drain_pass(struct drain *drain, enum drain_depth depth);
/* Takes in everything that had been written when it was called. */
void drain_catch_up(struct drain *drain);
/* Writes the calls that threads have counted until `tick`, which is now. A function is rare if it
 * has had no more than `rare_calls` since the last time. */
void drain_counts(struct drain *drain, uint64_t tick, uint64_t rare_calls);
/* For writer_end.add_last_blocks, once it has caught up and the ingest is flushed. */
void drain_write_open_calls(void *drain);
/* Takes in what is left, as if every thread had ended. */
void drain_close(struct drain *drain);

#endif
