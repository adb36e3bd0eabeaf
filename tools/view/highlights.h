/* The slowest few calls of every function, by wall time and by CPU time. */
#ifndef FTRACE_VIEW_HIGHLIGHTS_H
#define FTRACE_VIEW_HIGHLIGHTS_H

#include "analysis/selection.h"

struct highlight {
    uint64_t id; /* as in struct call */
    uint32_t function, thread, depth;
    uint64_t start_ns;                     /* of the whole call */
    uint64_t piece_start_ns, piece_end_ns; /* the piece that `thread` and `depth` are true of */
    struct times duration;
};

/* free(highlights.items) releases it. */
struct highlights {
    struct highlight *items;
    size_t count, capacity;
};

/* The slowest calls that one worker has seen so far. */
struct contest {
    struct contender {
        struct times to_beat; /* one more than the last place, once all places are taken */
        struct podium *podium;
    } * by_function;
    size_t functions;
};

struct contest contest_begin(size_t functions);
void contest_place(struct contest *contest, const struct call *call);

/* Whether the call, which has left, takes a place for now. */
static inline bool contest_offer(struct contest *contest, const struct call *call)
{
    const struct times *to_beat = &contest->by_function[call->function].to_beat;
    if (!(call->flags & CALL_WHOLE) ||
        (call->whole.wall < to_beat->wall && call->whole.cpu < to_beat->cpu))
        return false;
    contest_place(contest, call);
    return true;
}

/* Frees `from`. */
void contest_merge(struct contest *into, struct contest *from);
/* Five of each kind for each function, without repeats, the longest first. Of more than 20,000 in
 * all, it keeps the longest. */
struct highlights contest_winners(const struct contest *contest);
void contest_free(struct contest *contest);

#endif
