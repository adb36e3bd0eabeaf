#include "replay/frames.h"

#include <assert.h>

static bool is_shown(const struct frame *frame)
{
    return frame->shown == &frame->call;
}

static bool is_guest(const struct player *player, const struct frame *frame)
{
    return player->trace->functions.items[frame->call.function].kind == FUNCTION_GUEST;
}

/* Moves a frame to just above `to[-1]`, which is in place. Moving is unseen by the consumer. */
static void move_frame(struct frame *to, const struct frame *from)
{
    bool was_shown = is_shown(from);
    if (to != from)
        *to = *from;
    to->call.caller = to[-1].shown;
    to->shown = was_shown ? &to->call : to[-1].shown;
}

void frames_grow(struct player *player)
{
    struct frame *old = player->frames;
    player->capacity = MIN(player->capacity * 2 + 64, FORMAT_DEPTH_LIMIT + 3);
    player->frames = memory_new(player->capacity, sizeof *player->frames);
    player->frames[0].call.function = (uint32_t)player->trace->functions.count;
    for (size_t i = 1; i <= player->depth; i++)
        move_frame(&player->frames[i], &old[i]);
    free(old);
}

/* Ends the frame's piece and adds it to `whole`, but does not yet tell the consumer. */
static void end_piece(struct player *player, struct frame *frame, uint32_t flags)
{
    struct call *call = &frame->call;
    frames_total(player, call, player->now_ns, player->clocks);
    call->flags |= flags;
    if (!frame->has_pieces) {
        call->whole = (struct times){0};
        call->whole_start_ns = call->start_ns;
    }
    call->whole.wall += call->inclusive.wall;
    call->whole.cpu += call->inclusive.cpu;
    frame->has_pieces = true;
}

/* Ends a piece of a frame that stays on the stack. */
static void hide(struct player *player, struct frame *frame, bool defer_count)
{
    if (!is_shown(frame))
        return;
    assert(player->functions[frame->call.function].open);
    uint32_t deferred = defer_count ? frame->call.flags & CALL_COUNTS : 0;
    frame->call.flags &= ~deferred;
    end_piece(player, frame, CALL_SUSPENDED);
    player->consumer.leave(player->context, &frame->call);
    frame->call.flags = CALL_CONTINUED | deferred;
    frame->shown = NULL;
}

/* Ends the last piece of a frame that is leaving the stack. */
static void finish(struct player *player, struct frame *frame, enum close how)
{
    static const uint32_t flags[CLOSE_KINDS] = {
        [CLOSE_UNWOUND] = CALL_UNWOUND,
        [CLOSE_UNFINISHED] = CALL_UNFINISHED,
        [CLOSE_SUSPENDED] = CALL_SUSPENDED,
        [CLOSE_DEMOTED] = CALL_ESTIMATED,
    };
    if (!is_shown(frame))
        return;
    end_piece(player, frame, flags[how]);
    if (frame->is_counted && !frame->is_clipped && how != CLOSE_DEMOTED)
        pieces_add(player->pieces, &frame->call, frame->first_piece, frame->last_piece,
                   player->is_stopping);
    player->consumer.leave(player->context, &frame->call);
    frame->shown = NULL;
}

/* Shows a frame again. One that the depth limit hid has lost its count, if it had one. */
static void show_again(struct player *player, struct frame *frame, bool was_shown)
{
    if (!was_shown) {
        frame->call.flags = CALL_CONTINUED;
        frame->is_clipped = true;
    }
    if (frame->is_estimated)
        frame->call.flags |= CALL_ESTIMATED;
    frames_show(player, frame);
}

/* Closes frames[first] and, with `all_guests`, every guest frame above it. */
static void remove_frames(struct player *player, size_t first, bool all_guests, enum close how)
{
    struct frame *frames = player->frames;
    /* What lies below the lowest frame that is seen to close need not be cut. */
    size_t lowest = player->depth + 1;
    for (size_t i = player->depth; i >= first; i--) {
        frames[i].is_leaving = i == first || (all_guests && is_guest(player, &frames[i]));
        frames[i].was_shown = is_shown(&frames[i]);
        if (frames[i].is_leaving && frames[i].was_shown)
            lowest = i;
    }
    for (size_t i = player->depth; i >= lowest; i--) {
        /* A guest frame that outlives the VM's hook that opened it is counted under its next
         * caller. */
        bool is_fresh = frames[i].call.id == player->newest_call && is_guest(player, &frames[i]);
        if (frames[i].is_leaving)
            finish(player, &frames[i], how);
        else
            hide(player, &frames[i], is_fresh);
    }
    size_t kept = first - 1;
    for (size_t i = first; i <= player->depth; i++) {
        if (frames[i].is_leaving)
            continue;
        move_frame(&frames[++kept], &frames[i]);
        if (i >= lowest)
            show_again(player, &frames[kept], frames[kept].was_shown);
    }
    player->depth = kept;
}

void frames_close(struct player *player, size_t index, enum close how)
{
    struct frame *frames = player->frames;
    /* Later closes walk past those that stay, so a deep recursion may not all stay. */
    enum { MOST_ABOVE = 64 };
    if (how == CLOSE_DEMOTED && player->samples && player->depth - index <= MOST_ABOVE) {
        /* It is still on the thread's stack, so it stays until the samples say otherwise. */
        frames[index].is_estimated = true;
        frames[index].is_counted = false;
        frames[index].call.flags |= CALL_ESTIMATED;
    } else if (index == player->depth) {
        finish(player, &frames[player->depth--], how);
    } else {
        remove_frames(player, index, false, how);
        for (index--; frames[index].is_estimated && !is_guest(player, &frames[index]); index--)
            remove_frames(player, index, false, CLOSE_RETURNED);
    }
}

void frames_estimate(struct player *player, const uint32_t *functions, size_t count)
{
    size_t base = frames_top_timed(player), same = 0;
    while (same < count && base + same < player->depth &&
           player->frames[base + same + 1].call.function == functions[same])
        same++;
    /* There are several of these for each event, so they skip all that only whole calls need. */
    const uint64_t now_ns = player->now_ns;
    const struct times clocks = {player->clocks.wall, player->clocks.cpu};
    for (struct frame *top = &player->frames[player->depth], *kept = &player->frames[base + same];
         top > kept; top--) {
        if (is_shown(top)) {
            frames_total(player, &top->call, now_ns, clocks);
            player->consumer.leave(player->context, &top->call);
        }
    }
    player->depth = base + same;
    count = MIN(count, FORMAT_DEPTH_LIMIT - MIN(base, FORMAT_DEPTH_LIMIT));
    while (base + count >= player->capacity)
        frames_grow(player);
    for (struct frame *frame = &player->frames[player->depth + 1]; same < count; same++, frame++) {
        frame->call.function = functions[same];
        frame->call.thread = player->thread;
        frame->call.flags = CALL_ESTIMATED;
        frame->call.id = 0;
        frame->is_counted = frame->has_pieces = false;
        frame->is_estimated = true;
        if (frames_may_show(player, frame))
            frames_begin(player, frame, frame[-1].shown, now_ns, clocks);
        else
            frame->shown = frame[-1].shown;
        player->depth++;
    }
}

void frames_suspend_guests(struct player *player)
{
    for (size_t i = 1; i <= player->depth; i++) {
        if (is_guest(player, &player->frames[i])) {
            remove_frames(player, i, true, CLOSE_SUSPENDED);
            return;
        }
    }
}

void frames_show_all(struct player *player)
{
    for (size_t i = 1; i <= player->depth; i++)
        show_again(player, &player->frames[i], false);
}

void frames_hide_all(struct player *player)
{
    for (size_t i = player->depth; i; i--)
        hide(player, &player->frames[i], false);
    for (size_t i = 1; i <= player->depth; i++)
        player->frames[i].shown = NULL;
}
