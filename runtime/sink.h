/* Where events go: to a recorder through shared memory, or straight into a file. Heavy code. */
#ifndef FTRACE_SINK_H
#define FTRACE_SINK_H

#include "thread.h"

struct chunk {
    uintptr_t base; /* the same for all of a thread's chunks, and under 4 GiB below them */
    uint64_t *words;
    size_t count;
};

struct sink {
    enum event_clock clock;
    bool counts_only, starts_paused;
    bool wants_code; /* it samples, and so needs the names of generated code */

    uint32_t (*new_process)(void);
    bool (*open_stream)(struct thread *thread);
    /* The thread's next chunk, which the reader sees once it is published. May wait. Returns false
     * if the thread can log no more. */
    bool (*take_chunk)(struct thread *thread, struct chunk *chunk);
    void (*publish_chunk)(struct thread *thread);
    bool (*is_closed)(void);
    void (*lose)(uint32_t losses);

    /* A recorder's alone: NULL otherwise. */
    _Atomic uint64_t *sampled_clock;
    const _Atomic uint32_t *toggles; /* odd while it asks for recording */
    bool (*excludes)(const char *name, const char *short_name);
    /* A page of zeroed counters, and the chunk that holds it. */
    uint64_t *(*take_counters)(struct thread *thread, uint32_t *chunk);
    /* Like take_chunk(), once the last tape has been logged as done with. NULL if the thread must
     * do without. Only with the sampled clock. */
    struct tape *(*take_tape)(struct thread *thread, uint32_t *chunk);
    void (*thread_exits)(struct thread *thread);
    void (*await_switches)(void);
    /* Around the logging of a BLOB_SNAPSHOT. */
    void (*expect_reply)(struct thread *thread);
    bool (*await_reply)(struct thread *thread);
};

/* file_sink.c. NULL, after a complaint, if the file cannot be made. "%p" is the process id. */
const struct sink *file_sink_open(const char *pattern, bool starts_paused);

#endif
