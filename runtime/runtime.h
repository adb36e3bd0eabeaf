/* What the process is doing, and the switches between one thing and another. */
#ifndef FTRACE_RUNTIME_H
#define FTRACE_RUNTIME_H

#include "arch.h"
#include "os.h"
#include "sink.h"
#include "thread.h"

/* Changed under the process lock. */
struct runtime {
    const struct sink *sink; /* NULL while events have nowhere to go */
    /* Rises at every change, so that each thread looks again at what to do. */
    volatile uint32_t generation;
    bool is_recording; /* into the sink: events, or counts if that is all it takes */
    bool is_counting;  /* for ftrace_calls() */
    uint32_t regions;
    volatile uint32_t toggles; /* the recorder's count of them, as last seen */
    uint64_t stops;
    uint64_t gap; /* ticks without an event, after which the whole clock is logged */
    bool uses_tapes;
    bool has_lost_sink, sink_was_sought;
    uint32_t losses;
};

extern struct runtime runtime;
extern volatile uint8_t guest_is_on;
extern _Thread_local const void *guest_fiber OS_STATIC_TLS;

/* Safe to call again. Heavy code must not be the first to call it. */
void runtime_init(void);

/* Heavy code, which holds the process lock. */

/* Looks for a recorder, or for FTRACE_OUTPUT, the first time that there is something to record. */
void runtime_seek_sink(void);
void runtime_use_sink(const struct sink *sink);
/* Brings sites and threads into line with the regions, the toggles and `is_counting`. */
void runtime_apply(struct thread *thread, bool is_counting);
/* Brings this thread into line with the runtime. */
void runtime_refresh_locked(struct thread *thread);

/* Heavy code, which does not. */
void runtime_refresh(struct thread *thread);
void runtime_lose(enum loss loss);

/* The stub that logs events to the sink, which must exist. */
enum stub runtime_trace_stub(void);

/* The operating system's folder calls these. */
void runtime_thread_exits(void);
void runtime_process_exits(void);
void runtime_before_fork(void);
void runtime_after_fork(bool is_child);

static inline bool runtime_is_stale(const struct thread *thread)
{
    const struct sink *sink = runtime.sink;
    return thread->generation != runtime.generation ||
           (sink && sink->toggles && *sink->toggles != runtime.toggles);
}

#endif
