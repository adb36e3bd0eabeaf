/* The state that the parts of the ingest share. Nothing outside this folder includes it. */
#ifndef FTRACE_INGEST_STATE_H
#define FTRACE_INGEST_STATE_H

#include "ingest/batch.h"
#include "ingest/demotions.h"
#include "ingest/encoder.h"
#include "ingest/hooks.h"
#include "ingest/ids.h"

enum { FORKS_KEPT = 4096, ARGUMENTS_KEPT = 512, HOOK_COSTS_KEPT = 15 };

struct fork_stack {
    uint64_t key;
    struct frame_stack stack;
    ARRAY(struct map_entry) marks; /* keys and native depths */
    bool has_continued_frames;
};

/* A key of the file, and the id of the only function that it is for, or 0. */
struct key_use {
    uint32_t key, function_id;
};

struct ingest {
    struct encoder_group group;
    struct ingest_hooks hooks;
    uint64_t start_tick;
    struct stream *streams;
    struct map processes; /* by serial */
    uint64_t threads, passes;
    _Atomic uint64_t surprises; /* exits that did not match the stack */
    struct ids ids;
    ARRAY(struct key_use) key_uses; /* what `ids` has the numbers of */
    struct map key_use_numbers;     /* to index + 1 */
    uint64_t doubtful_moves;        /* to a large frame, or else to a new stack */
    _Atomic bool has_failed;
    bool is_apart;      /* see apart.h */
    bool is_stopping;   /* the streams that are left belong to threads that run on */
    bool has_unstalled; /* in this pass, which may have freed a stream that was fed before */
    /* The newest stacks at a fork, until their children claim them. */
    struct fork_stack forks[FORKS_KEPT];
    size_t next_fork;
    /* Recent measurements, whose median stands for all threads. */
    uint64_t hook_costs[HOOK_COSTS_KEPT];
    size_t hook_cost_count;
};

/* Outlives its streams: a process may have no traced thread for a while, and then another. */
struct ingest_process {
    uint32_t serial;
    size_t streams;
    /* Filled as calls are made, for the functions that are timed in the newest revision. */
    struct symbol_table symbols;
    uint64_t unbatched_calls;
    struct demotions demotions;
    struct map known_keys; /* by id: see values.c */
    struct map suspended;  /* by the key of a mark: the struct fiber that left it */
    size_t suspended_after_sweep;
    struct map stack_pages;     /* by page: the struct fiber that was last seen there */
    struct map guest_fibers;    /* by address: struct frame_stack, while suspended */
    struct map suspended_calls; /* see guests.c */
    uint32_t guest_cost;
    uint64_t fiber_switches;  /* the highest sequence number so far */
    uint64_t guest_saves;     /* the highest token so far */
    uint64_t epoch, cut_tick; /* of the last time that recording stopped */
    uint64_t last_tick;       /* of any of its threads */
};

/* A native stack. While a thread runs on it, its frames are in that thread's encoder. */
struct fiber {
    struct frame_stack stack;
    struct stream *runner;
    size_t references; /* from the runner, a thread whose home it is, and the process's maps */
    uint64_t deepest;  /* the lowest place of a NOTE_STACK on it, or 0 */
    struct map marks;  /* by key: struct mark */
    size_t marks_after_sweep;
    uint64_t saved_key; /* of the setjmp that has yet to return for the first time, or 0 */
};

/* What came of reading one word. */
enum step { STEP_DONE, STEP_AWAITS_TURN, STEP_AWAITS_PARENT, STEP_AWAITS_NAME, STEP_NONSENSE };

struct stream {
    struct ingest *ingest;
    struct stream *next, **link;
    void *owner;
    struct ingest_process *process; /* NULL until BLOB_THREAD */
    struct encoder encoder;
    char *name, *process_name;
    struct fiber *fiber;
    struct fiber *home;   /* its own stack; NULL until its first NOTE_STACK */
    uint64_t stack_place; /* of the last */
    uint64_t guest_fiber;
    uint64_t arguments[ARGUMENTS_KEPT]; /* a stack, since signal handlers nest */
    unsigned argument_count;
    uint64_t clock;                   /* as the thread read it, which may have stepped back */
    const volatile struct tape *tape; /* or NULL */
    uint64_t tape_start;              /* its position */
    size_t tape_used;
    struct bytes blob;
    ARRAY(struct trace_count) counts; /* not yet written: all were made after `counted_tick` */
    uint64_t counted_tick;
    uint32_t revision; /* of the plan that it follows: never past its process's */

    struct stream_silence silence;
    uint64_t hook_cost; /* measured, and not yet shared; or 0 */

    bool has_continued_frames; /* from before the recording */
    bool has_clock, may_force;
    bool is_in_runtime; /* its last words began a pause */
    bool has_called_exit;
    enum step stall; /* STEP_DONE if it is not waiting */
    uint64_t stalled_pass, stalled_order;
};

static inline struct frame_stack *stream_stack(struct stream *stream)
{
    return &stream->encoder.stack;
}

static inline bool stream_has_demoted(const struct stream *stream, uint32_t function)
{
    return stream->revision && demotions_hold(&stream->process->demotions, function,
                                              stream->revision, stream->revision);
}

/* Finds or makes the process, and counts one more stream of it. */
struct ingest_process *ingest_join_process(struct ingest *ingest, uint32_t serial);
/* Tells the other streams of its time and its hook cost. Does nothing while they are apart. */
void stream_share_news(struct stream *stream);

/* From an id in the process to a number in the file. */
enum step stream_find_function(const struct stream *stream, uint64_t id, uint32_t *function);
/* Notes what came of a word. False if the stream must wait. */
bool stream_note_step(struct stream *stream, enum step step);
struct ingest_event stream_event(struct stream *stream);

#endif
