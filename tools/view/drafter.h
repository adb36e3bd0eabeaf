/* Draws the calls that one worker is given onto a timeline of its own. */
#ifndef FTRACE_VIEW_DRAFTER_H
#define FTRACE_VIEW_DRAFTER_H

#include "view/numbering.h"

/* A call's `user` holds its place in its stretch, whether it must be kept, and in its low half
 * what the drafter's owner likes. */
enum { USER_PLACE_SHIFT = 33 };
#define USER_KEEP ((uintptr_t)1 << 32)

struct drafter {
    struct timeline timeline;
    struct numbering numbering;
    struct contest contest; /* its calls are kept apart. It may be of no functions */
    size_t max_spans, shrink_at;
};

struct drafter drafter_begin(const struct trace *trace, size_t max_spans, bool finds_highlights);
void drafter_shrink(struct drafter *drafter);

static inline void drafter_enter(struct drafter *drafter, struct call *call, uint32_t own)
{
    call->user = (uintptr_t)numbering_enter(&drafter->numbering, call) << USER_PLACE_SHIFT | own;
}

static inline void drafter_leave(struct drafter *drafter, struct call *call)
{
    uint32_t flags =
        (call->flags & (CALL_CONTINUED | CALL_SUSPENDED | CALL_UNFINISHED | CALL_UNWOUND)) |
        (call->flags & CALL_AT_SEAM ? SPAN_AT_SEAM : 0) |
        (call->flags & CALL_ESTIMATED ? SPAN_ESTIMATED : 0);
    if ((drafter->contest.functions && contest_offer(&drafter->contest, call)) ||
        call->user & USER_KEEP) {
        flags |= SPAN_KEPT;
        if (call->caller)
            call->caller->user |= USER_KEEP;
    }
    timeline_add(&drafter->timeline, call->thread, call->depth,
                 (struct span){.start_ns = call->start_ns,
                               .end_ns = call->end_ns,
                               .id = call->id,
                               .calls = call->flags & CALL_COUNTS,
                               .ordinal = call->user >> USER_PLACE_SHIFT,
                               .inclusive = {call->inclusive.wall, call->inclusive.cpu},
                               .function = call->function,
                               .flags = flags});
    if (drafter->timeline.span_count > drafter->shrink_at)
        drafter_shrink(drafter);
}

#endif
