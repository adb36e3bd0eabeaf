/* The state that the parts of a player share. */
#ifndef FTRACE_REPLAY_STATE_H
#define FTRACE_REPLAY_STATE_H

#include "replay/call.h"
#include "replay/pieces.h"
#include "trace/store.h"

struct frame {
    struct call call;   /* while it is shown, `inclusive` holds the clocks at its start, and
                         * `exclusive` the time in its callees */
    struct call *shown; /* `call`, or while that is hidden the nearest caller that is not */
    /* Its pieces as the file numbers them, of which this frame stands for first to last. */
    uint64_t first_piece, last_piece;
    bool is_counted;            /* the call has a counted entry, here or in an earlier piece */
    bool has_pieces;            /* `call.whole` holds earlier pieces that were cut by this player */
    bool is_clipped;            /* the window hid part of it */
    bool is_estimated;          /* events do not know of it: they count only the other frames */
    bool is_leaving, was_shown; /* scratch, while frames close out of order */
};

struct function_state {
    uint64_t debt;  /* hook time that its gaps have been too short to give back */
    uint32_t open;  /* shown frames */
    uint32_t block; /* the debt is this block's, so that the order of blocks does not matter */
    bool is_guest;
};

struct player {
    struct trace *trace;
    const struct replay_options *options;
    struct replay_consumer consumer;
    void *context;
    struct pieces *pieces;
    struct body_reader reader;

    /* frames[0] stands for the thread, and the top is frames[depth]. There are estimated frames
     * only with `samples`. Those on top may be stale, and are put right before time passes or an
     * event is played. Any other lasts as long as the timed frame above it. */
    struct frame *frames;
    size_t depth, capacity;
    struct function_state *functions; /* one more than the trace has: frames[0]'s */
    uint32_t thread, blocks_played;
    const struct stored_block *played; /* the block that left the stack as it is, or NULL */
    uint64_t newest_call;
    bool has_sampled_clock;
    bool is_stopping;        /* frames are being cut at a seam, and not by the program */
    bool shows_hiders;       /* some function that has frames may hide callers */
    uint64_t hiding_from_ns; /* the file's, or UINT64_MAX if that does not matter */

    uint64_t now_ns;     /* on the timeline */
    struct times clocks; /* what has been charged to functions */
    enum { BEFORE_WINDOW, IN_WINDOW, AFTER_WINDOW } phase;
    uint64_t phase_end_ns;
    uint64_t plain_until_ns; /* a gap that ends before this has no edge and no samples in it */
    struct sample_player *sample_player;
    struct sample_player *samples; /* the same while the thread has samples, and else NULL */
};

#endif
