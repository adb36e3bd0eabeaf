/* Keeps one thread's stack, and encodes what happens to it as blocks of events. */
#ifndef FTRACE_INGEST_ENCODER_H
#define FTRACE_INGEST_ENCODER_H

#include "ingest/slow_calls.h"
#include "trace/format.h"
#include "trace/value_writer.h"
#include "trace/writer.h"

/* A longer chain of tail calls is folded. */
enum { CHAIN_LIMIT = 64 };

struct open_frame {
    uint32_t function;
    uint32_t stack; /* a native frame's stack bits */
    uint64_t call;
    uint64_t piece : 38; /* how often it has been suspended, or cut by the end of a block */
    uint64_t is_guest : 1, is_uncounted : 1, has_landed : 1;
    /* Not 0 once it has made a tail call: it and the frames below it that have, up to CHAIN_LIMIT.
     */
    uint64_t chain_length : 7;
    uint64_t is_on_tape : 1;       /* `stack` is still the index of its entry there */
    uint64_t has_stacks_below : 1; /* neither it nor any frame below it is on a tape */
    uint64_t saves; /* a guest frame's: the newest ftrace_save() token at its entry */
    /* For a watched function: the encoder's own clock at its entry, less the time that it has had
     * before. Only that last part while it is suspended. */
    uint64_t began;
};

/* frames[0] is unused, so the top is frames[depth]. Zero is empty. */
struct frame_stack {
    struct open_frame *frames;
    size_t depth, capacity;
    size_t guests;
};

/* Adds room for one more frame, and returns it. */
struct open_frame *frame_stack_push(struct frame_stack *stack);

/* What the encoders of one file share. */
struct encoder_group {
    struct writer *writer;
    _Atomic uint64_t blocks;
    size_t encoders;
    uint64_t hook_cost;
    struct key_writer keys;
    struct slow_calls slow;
};

struct encoder {
    struct encoder_group *group;
    struct thread_identity identity;
    struct frame_stack stack;
    uint64_t tick;         /* now: set it before each event, and never lower it */
    uint64_t guest_saves;  /* the newest token from ftrace_save() */
    uint64_t guest_cost;   /* as in struct events_head */
    uint64_t written_tick; /* of the last event */
    /* Since the thread's last block that was not chained. Meaningless while `has_blocks` is not. */
    uint64_t chained_events;
    bool has_blocks;
    bool is_copy;          /* for a snapshot */
    uint64_t waited_ticks; /* in all */

    /* The open block, if `head.serial` is not zero. */
    struct events_head head;
    uint16_t *symbols;
    uint8_t *deltas;
    size_t capacity;
    struct bytes extra;
    struct value_writer values;
};

void encoder_init(struct encoder *encoder, struct encoder_group *group);

bool encoder_is_guest(const struct encoder *encoder, uint32_t function);
/* Opens a frame, or returns NULL past FORMAT_DEPTH_LIMIT. */
struct open_frame *encoder_enter(struct encoder *encoder, uint32_t function, bool is_counted);
void encoder_leaf(struct encoder *encoder, uint32_t function);
/* Closes frames[index]; those above it stay open. That takes time in proportion to their number. */
void encoder_close(struct encoder *encoder, size_t index, enum close how);
/* What to keep of a frame that is being suspended. */
struct open_frame encoder_set_aside(const struct encoder *encoder, struct open_frame frame);
/* Moves every frame, or every guest frame, to the empty `aside`; and puts them back on top. */
void encoder_suspend(struct encoder *encoder, struct frame_stack *aside);
void encoder_suspend_guests(struct encoder *encoder, struct frame_stack *aside);
bool encoder_continue(struct encoder *encoder, struct frame_stack *aside);
/* Accounts for the time since the last event: SYMBOL_TICK, _OVERHEAD or _WAITED. */
void encoder_pass_time(struct encoder *encoder, enum symbol symbol);
void encoder_off_cpu(struct encoder *encoder, uint64_t ns);

/* The key's number in the file. */
uint32_t encoder_key(struct encoder *encoder, const struct trace_key *key);
/* Gives frames[index] a value. The text is copied. */
void encoder_value(struct encoder *encoder, size_t index, const struct value *value);
void encoder_counter(struct encoder *encoder, uint32_t key, uint64_t bits);

enum encoder_policy { ENCODER_TIMED, ENCODER_COUNTED };
/* Logs that the thread's process, and any that it forks, treats the function so from `tick` on. For
 * ENCODER_COUNTED that must be no later than its first call that has no event. Close its open
 * frames, on each thread, with CLOSE_DEMOTED. `may_hide_callers` is false if it calls nothing. */
void encoder_policy(struct encoder *encoder, uint32_t function, enum encoder_policy policy,
                    bool may_hide_callers);
/* Writes a block of calls that the thread made between the two ticks, and that have no events. */
void encoder_counts(struct encoder *encoder, const struct trace_count *counts, size_t count,
                    uint64_t from_tick, uint64_t to_tick);

/* For batch.c, which writes events itself: room for more, and a frame for one that it has written.
 */
void encoder_reserve(struct encoder *encoder, size_t more);
struct open_frame *encoder_push_frame(struct encoder *encoder, uint32_t function, uint64_t call);

/* Writes the open block if it is full enough; or, with `now`, whatever it holds. */
void encoder_flush(struct encoder *encoder, bool now);
/* Makes sure that the next flush writes a block, so that it shows the open frames. */
void encoder_touch(struct encoder *encoder);

/* When the frames that are open end, and how much of the time until then was off the processor. */
struct encoder_ending {
    uint64_t tick, off_cpu_ns;
};
/* Closes what is open as unfinished, writes the last block, and frees the encoder's memory. */
void encoder_finish(struct encoder *encoder);
void encoder_finish_at(struct encoder *encoder, struct encoder_ending ending);
/* Writes such a block, after a flush, and leaves the encoder as it was. */
void encoder_finish_copy(const struct encoder *encoder, struct encoder_ending ending);
/* Tells of each open call that has passed its limit by `margin_ns` at that tick. */
void encoder_judge_open_calls(const struct encoder *encoder, uint64_t tick, uint64_t margin_ns);

#endif
