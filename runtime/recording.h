/* One recording of this process: where its events go, and what was asked for. A process has at most
 * one at a time, and may have any number in turn. A forked child goes on with its parent's. */
#ifndef FTRACE_RECORDING_H
#define FTRACE_RECORDING_H

#include "arch.h"
#include "function.h"
#include "thread.h"

struct chunk {
    uintptr_t base; /* the same for all of a thread's chunks, and under 4 GiB below them */
    uint64_t *words;
    size_t count;
};

/* A kind of place for events: a recorder, through shared memory, or a file. Heavy code. What takes
 * a thread works on `thread->recording`, and needs no lock. */
struct sink {
    /* The serial of this process, which is new to the recording. Sets `has_forgotten` if the names
     * that its ancestors gave are in some other file. */
    uint32_t (*join)(struct recording *recording, bool *has_forgotten);
    bool (*open_stream)(struct thread *thread);
    /* The thread's next chunk, which the reader sees once it is published. May wait. Returns false
     * if the thread can log no more. */
    bool (*take_chunk)(struct thread *thread, struct chunk *chunk);
    void (*publish_chunk)(struct thread *thread);
    bool (*is_closed)(struct recording *recording);
    /* Lets go of what is shared. An interrupted hook may still hold an address there, so zeros take
     * its place. */
    void (*release)(struct recording *recording);

    /* A recorder's alone: NULL otherwise. */
    bool (*excludes)(const struct recording *recording, const struct catalog_entry *function);
    bool (*keeps)(const struct recording *recording, const struct catalog_entry *function);
    /* For a function that has values to give; or, with none, whether any may be wanted. */
    bool (*keeps_values)(const struct recording *recording, const struct catalog_entry *function);
    /* Whether it wants the calls of a library's function; or, with none given, of any. */
    bool (*follows)(const struct recording *recording, const struct catalog_entry *function);
    /* Pages of zeroed counters, COUNTER_STRIDE bytes apart, and the chunk that holds the first.
     * NULL if there is no room. Unless `may_refuse`, that is a loss, and there is one page. */
    uint64_t *(*take_counters)(struct thread *thread, uint32_t pages, bool may_refuse,
                               uint32_t *chunk);
    /* Like take_chunk(), once the last tape has been logged as done with. NULL if the thread must
     * do without. */
    struct tape *(*take_tape)(struct thread *thread, uint32_t *chunk);
    void (*thread_exits)(struct thread *thread);
    /* Returns once the recorder is done with the wake lists that it had found. */
    void (*await_pokes)(struct recording *recording);
    /* Within a pause of the log. */
    bool (*write_snapshot)(struct thread *thread, const char *path);
};

/* Never freed, since a thread may learn of its end any time later. A sink's own state follows it.
 */
struct recording {
    /* Set by the sink, and then constant. */
    const struct sink *sink;
    enum event_clock clock;
    enum policy policy; /* of every function, while it is not paused */
    uint32_t budget;    /* as in struct session */
    bool starts_paused, has_filters;
    bool wants_code; /* it samples, and so needs the names of generated code */
    bool uses_tapes;
    _Atomic uint64_t *sampled_clock; /* these two are a recorder's alone */
    const _Atomic uint32_t *toggles; /* odd while it asks for recording */
    /* If the recorder may have to wake the process: its table, and that table's flag. */
    volatile struct wake_table *wake_table;
    volatile uint64_t *was_poked;
    /* If threads were running before it: stands in for the log_pause() that they begin with. */
    void (*log_open_frames)(struct thread *thread);

    /* Set by recording_complete(), and then constant. */
    uint64_t gap;   /* ticks without an event, after which the whole clock is logged */
    enum stub stub; /* for a function that has `policy` */

    /* Changed under the process lock. */
    bool is_held; /* its sites are ready, and off whatever else is asked for */
    volatile uint32_t toggles_seen;
    uint64_t stops;
    uint32_t names;            /* what was named under another number must be named again */
    _Atomic uint64_t ancestor; /* serial << 32 | id limit, of the last process that gave names */
};

/* The sinks. Each returns NULL if there is no such recording; the second complains first. "%p" in
 * the pattern is the process id. */
struct recording *recording_join_recorder(void);
struct recording *recording_open_file(const char *pattern, bool starts_paused);

/* For a sink, once it has set its fields. Returns its argument. */
struct recording *recording_complete(struct recording *recording);
/* Has every name given again. */
void recording_forget_names(struct recording *recording);

/* Whether sites must be ready to be turned on at short notice. It may be NULL. */
static inline bool recording_is_poised(const struct recording *recording)
{
    return recording && (recording->wake_table || recording->is_held);
}

/* The clock that events are stamped with, and the one that it follows if it is sampled. */
uint64_t recording_clock(const struct recording *recording);
uint64_t recording_real_clock(const struct recording *recording);

#endif
