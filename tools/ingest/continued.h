/* For a recording of processes that were running before it: what their threads did not log, and
 * the recorder has found out. */
#ifndef FTRACE_INGEST_CONTINUED_H
#define FTRACE_INGEST_CONTINUED_H

#include "ingest/ingest.h"

/* Outermost first. free(items) releases it. */
struct continued_frames {
    struct continued_frame {
        uint32_t function; /* its number in the file */
        uint64_t stack;    /* the highest address in its machine frame */
    } * items;
    size_t count, capacity;
};

/* The first three are for the hook that takes a stream's blobs. */

/* Has it known by these ids in place of those that it gave. */
void continued_set_ids(struct stream *stream, uint32_t pid, uint32_t tid);
/* Opens frames that began before the recording. They take time, and add no call. */
void continued_open(struct stream *stream, const struct continued_frames *frames);
/* Says how much of the time since then the thread was off the processor. */
void continued_pass_time(struct stream *stream, uint64_t off_cpu_ns);

/* A thread that logged nothing, since it stayed in those frames from one tick to the other. */
struct still_thread {
    struct blob_thread ids;
    const char *process_name, *name;
    uint64_t from_tick, to_tick, off_cpu_ns;
};
void continued_add_still_thread(struct ingest *ingest, const struct still_thread *thread,
                                const struct continued_frames *frames);

#endif
