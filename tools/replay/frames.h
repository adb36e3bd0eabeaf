/* A player's stack: which frames the consumer is shown, and what it is told of each. */
#ifndef FTRACE_REPLAY_FRAMES_H
#define FTRACE_REPLAY_FRAMES_H

#include "replay/state.h"

void frames_grow(struct player *player);
/* Closes frames[index], and opens those above it again beneath its caller. */
void frames_close(struct player *player, size_t index, enum close how);
void frames_suspend_guests(struct player *player);
/* Makes these, outermost first, the estimated frames above the top timed one. */
void frames_estimate(struct player *player, const uint32_t *functions, size_t count);
/* For the edges of the window. */
void frames_show_all(struct player *player);
void frames_hide_all(struct player *player);

/* The index of the top frame that is not estimated; 0 if there is none. */
static inline size_t frames_top_timed(const struct player *player)
{
    size_t index = player->depth;
    while (__builtin_expect(player->frames[index].is_estimated, 0))
        index--;
    return index;
}

static inline void frames_drop_estimates(struct player *player)
{
    if (__builtin_expect(player->frames[player->depth].is_estimated, 0))
        frames_estimate(player, NULL, 0);
}

static inline void frames_claim_debt(struct player *player, uint32_t function)
{
    struct function_state *state = &player->functions[function];
    if (state->block != player->blocks_played) {
        state->block = player->blocks_played;
        state->debt = 0;
    }
}

/* Begins a piece. The clocks are passed, since the player's own may lag within a batch of events.
 */
static inline void frames_begin(struct player *player, struct frame *frame, struct call *caller,
                                uint64_t now_ns, struct times clocks)
{
    struct call *call = &frame->call;
    frame->shown = call;
    call->caller = caller;
    call->depth = caller ? caller->depth + 1 : 0;
    call->flags |= player->functions[call->function].open++ ? CALL_RECURSIVE : 0;
    call->start_ns = now_ns;
    call->inclusive = (struct times){clocks.wall, clocks.cpu};
    call->exclusive = (struct times){0};
    call->user = 0;
    if (player->consumer.enter)
        player->consumer.enter(player->context, call);
}

static inline bool frames_may_show(const struct player *player, const struct frame *frame)
{
    const struct replay_options *options = player->options;
    const struct call *caller = frame[-1].shown;
    return player->phase == IN_WINDOW &&
           (!options->max_depth || (caller ? caller->depth + 1 : 0) < options->max_depth) &&
           (!options->functions || options->functions[frame->call.function]);
}

/* Begins a piece, if the options let it be seen. */
static inline __attribute__((always_inline)) void frames_show(struct player *player,
                                                              struct frame *frame)
{
    struct call *caller = frame[-1].shown;
    if (!frames_may_show(player, frame)) {
        frame->shown = caller;
        return;
    }
    if (player->now_ns >= player->hiding_from_ns ||
        (player->samples && caller && caller->flags & CALL_ESTIMATED))
        frame->call.flags |= CALL_CALLER_ESTIMATED;
    frames_begin(player, frame, caller, player->now_ns, player->clocks);
}

/* Ends a piece: all but telling the consumer. */
static inline void frames_total(struct player *player, struct call *call, uint64_t now_ns,
                                struct times clocks)
{
    struct times inclusive = {clocks.wall - call->inclusive.wall, clocks.cpu - call->inclusive.cpu};
    call->inclusive = inclusive;
    call->exclusive.wall = inclusive.wall - call->exclusive.wall;
    call->exclusive.cpu = inclusive.cpu - call->exclusive.cpu;
    call->end_ns = now_ns;
    if (call->caller) {
        call->caller->exclusive.wall += inclusive.wall;
        call->caller->exclusive.cpu += inclusive.cpu;
    }
    player->functions[call->function].open--;
}

/* Ends a call that was shown in one piece. */
static inline void frames_return(struct player *player, struct call *call, uint64_t now_ns,
                                 struct times clocks)
{
    frames_total(player, call, now_ns, clocks);
    call->flags |= CALL_WHOLE;
    call->whole = (struct times){call->inclusive.wall, call->inclusive.cpu};
    call->whole_start_ns = call->start_ns;
    player->consumer.leave(player->context, call);
}

static inline void frames_fill(struct player *player, struct frame *frame, uint32_t function,
                               uint64_t id, uint32_t flags)
{
    frame->call.function = function;
    frame->call.thread = player->thread;
    frame->call.flags = flags;
    frame->call.id = id;
    frame->first_piece = frame->last_piece = 0;
    frame->is_counted = true;
    frame->has_pieces = frame->is_clipped = frame->is_estimated = false;
    frames_claim_debt(player, function);
}

/* Adds a frame for frames_show(). Returns NULL past the limit of depth. */
static inline struct frame *frames_push(struct player *player, uint32_t function, uint64_t id,
                                        uint32_t flags)
{
    if (player->depth + 1 == player->capacity) {
        if (player->depth > FORMAT_DEPTH_LIMIT)
            return NULL;
        frames_grow(player);
    }
    struct frame *frame = &player->frames[++player->depth];
    frames_fill(player, frame, function, id, flags);
    return frame;
}

/* Closes the top frame as returned. */
static inline void frames_pop(struct player *player)
{
    struct frame *frame = &player->frames[player->depth];
    struct call *call = &frame->call;
    if (frame->shown != call || (call->flags & CALL_CONTINUED)) {
        frames_close(player, player->depth, CLOSE_RETURNED);
        return;
    }
    frames_return(player, call, player->now_ns, player->clocks);
    player->depth--;
}

#endif
