/* Learns how each traced process ended, and writes that into the trace.
 *
 * Only a parent can be sure to learn a status, so whoever reaps a child posts it in the session.
 * Where nobody does, the system may tell us through a handle that we opened in time. Failing both,
 * a process has at least logged whether it called exit(). */
#ifndef FTRACE_RECORD_ENDINGS_H
#define FTRACE_RECORD_ENDINGS_H

#include "record/census.h"
#include "record/vitals.h"
#include "trace/writer.h"

struct life {
    uint32_t serial;
    uint32_t pid; /* in our namespace, or 0 */
    uint64_t own_key;
    process_handle handle;
    size_t threads; /* whose streams are open */
    struct process_ending ending;
    bool has_called_exit, has_ended;
    bool is_dead; /* the system says so: it has no thread left, though it may not be reaped */
    uint64_t forgotten_ns; /* when it was seen to be gone and reaped, or 0 */
};

struct endings {
    /* Set these, and zero the rest. */
    const struct shared *shared;
    uint32_t pid_namespace; /* ours, as in struct slot */
    struct writer *writer;
    /* May be NULL. Called once all the events of the process are with the writer. */
    void (*crashed)(void *context, uint32_t pid, int signal);
    void *context;

    ARRAY(struct life *) lives;
    struct map by_serial, by_key; /* the second has the newest with a namespace and a pid */
    ARRAY(uint64_t) posts;
    uint32_t posts_seen;
};

/* The life lasts until endings_leave() has been called for each of these. */
struct life *endings_join(struct endings *endings, uint32_t serial, const struct watched *thread);
void endings_leave(struct life *life, bool has_called_exit, bool has_executed);
/* Once the thread's id in our namespace may be known. */
void endings_locate(struct endings *endings, struct life *life, const struct watched *thread);
/* The process has no thread left. */
void endings_forget(struct endings *endings, uint32_t serial);

/* Before a pass over all slots and after it: a process may be reaped before we have met it. */
void endings_begin_round(struct endings *endings);
void endings_end_round(struct endings *endings);
/* Writes what is known of the rest. Every thread has left. */
void endings_close(struct endings *endings);

#endif
