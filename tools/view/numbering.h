/* Gives each span its call's ordinal among the calls of its function on its thread, from 1.
 *
 * Workers play blocks in any order. So each counts within a stretch, which is the calls whose ids
 * differ only in their low bits, and which never spans two blocks. The counts of a thread's earlier
 * stretches are added at the end. */
#ifndef FTRACE_VIEW_NUMBERING_H
#define FTRACE_VIEW_NUMBERING_H

#include "view/timeline.h"

enum { STRETCH_BITS = 20 };

struct stretch {
    uint32_t thread, function; /* NO_FUNCTION in the entry that holds its start */
    uint64_t number;           /* its ids, shifted */
    /* The calls of `function` in it or, after numbering_finish(), before it. Else its start_ns. */
    uint64_t value;
};

/* After numbering_finish(): by thread, function and number. free(items) releases it. */
struct stretches {
    struct stretch *items;
    size_t count, capacity;
};

/* One worker's. */
struct numbering {
    struct stretches stretches;
    size_t first;    /* where the current stretch's entries begin. Their values are in `seen` */
    uint64_t number; /* of the current stretch */
    uint32_t *seen;  /* by function */
};

/* An ordinal counts from the start of the trace, so it takes a selection that shows every call. */
bool numbering_is_possible(const struct selection *selection);

struct numbering numbering_begin(size_t functions);
void numbering_note(struct numbering *numbering, const struct call *call);

/* At enter: the call's place within its stretch, or 0 for a piece that adds no call. */
static inline uint32_t numbering_enter(struct numbering *numbering, const struct call *call)
{
    if (!(call->flags & CALL_COUNTS))
        return 0;
    /* A guest frame that is counted where it comes to rest was numbered a moment ago. */
    if (call->flags & CALL_CONTINUED)
        return numbering->seen[call->function];
    if (call->id >> STRETCH_BITS != numbering->number || !numbering->seen[call->function])
        numbering_note(numbering, call);
    return ++numbering->seen[call->function];
}

/* Moves the worker's stretches to `into`, and frees it. */
void numbering_gather(struct stretches *into, struct numbering *numbering);
void numbering_finish(struct stretches *stretches);
/* Turns the places in the timeline's spans into ordinals. */
void numbering_apply(const struct stretches *stretches, struct timeline *timeline);
/* Where a replay must begin for the places of the thread's calls after `ns` to be right. */
uint64_t numbering_start_ns(const struct stretches *stretches, uint32_t thread, uint64_t ns);

#endif
