/* How the ingest tells its caller of what is not for the trace, and what it is told. */
#ifndef FTRACE_INGEST_HOOKS_H
#define FTRACE_INGEST_HOOKS_H

#include <stddef.h>

#include "runtime/event_layout.h"

struct ingest_event {
    void *owner; /* as given to stream_open() */
    struct blob_thread thread;
    uint64_t tick;
    struct stream *stream;
};

/* What is known of the time since a thread's last event. */
struct stream_silence {
    uint64_t alive_tick;
    double running_share; /* the rest was spent off the processor */
};

/* What concerns the caller and not the trace. Each may be NULL. */
struct ingest_hooks {
    void *context;
    /* BLOB_SNAPSHOT, _POKES, _CODE, _REGION, _STACK, _CPU_TIME and _THREAD. A NUL follows the
     * bytes. */
    void (*blob)(void *context, const struct ingest_event *event, enum blob type,
                 const uint8_t *bytes, size_t size);
    void (*counters)(void *context, const struct ingest_event *event, uint64_t page,
                     uint64_t chunk);
    /* The thread's next tape, or NULL if there is no such chunk; and that it has all been read. */
    const volatile struct tape *(*find_tape)(void *context, uint64_t chunk);
    void (*release_tape)(void *context, void *owner);
    void (*clocks)(void *context, uint64_t tick, uint64_t ns);
};

#endif
