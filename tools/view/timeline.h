/* A timeline of bounded size. Each depth of each thread is a lane of spans. When there are too many
 * spans, time is cut into cells, and calls shorter than a cell that start in the same one become a
 * single span. The cell doubles until the spans fit, so one replay is enough. */
#ifndef FTRACE_VIEW_TIMELINE_H
#define FTRACE_VIEW_TIMELINE_H

#include "view/highlights.h"

/* page/model.js has the same values, up to SPAN_KEPT. */
enum span_flag {
    SPAN_MERGED = 1,
    SPAN_MIXED = 2,     /* merged from calls of more than one function */
    SPAN_ESTIMATED = 4, /* samples put it there, or some of what is merged in it */
    SPAN_UNFINISHED = CALL_UNFINISHED,
    SPAN_UNWOUND = CALL_UNWOUND,
    SPAN_CONTINUED = CALL_CONTINUED,
    SPAN_SUSPENDED = CALL_SUSPENDED,
    SPAN_KEPT = 128,    /* a highlight or its caller, which is never merged */
    SPAN_AT_SEAM = 256, /* cut between blocks, and so not merged until timeline_join() */
};

struct span {
    uint64_t start_ns, end_ns;
    union {
        uint64_t id;         /* of its call */
        uint64_t longest_ns; /* with SPAN_MERGED: the longest piece, which is of `function` */
    };
    uint64_t calls;
    uint64_t ordinal; /* see numbering.h. 0 if it is not known, as for a merged span */
    struct times inclusive;
    uint32_t function, flags;
};

/* In order of time. Spans may touch, and never overlap. */
typedef ARRAY(struct span) span_lane;
typedef ARRAY(span_lane) thread_lanes;

struct timeline {
    thread_lanes *threads; /* by index, and then by depth */
    size_t thread_count, span_count;
    uint64_t cell_ns;     /* a power of two; 1 while nothing is merged */
    uint32_t depth_limit; /* deeper calls are left out */
    uint32_t depth;       /* of the deepest stack, left out or not */
};

struct timeline timeline_begin(size_t threads);

static inline uint64_t span_longest_ns(const struct span *span)
{
    return span->flags & SPAN_MERGED ? span->longest_ns : span->end_ns - span->start_ns;
}

/* Merges `next` into `last`, if the cell allows it. */
static inline bool span_absorb(struct span *last, const struct span *next, uint64_t cell_ns)
{
    uint64_t longest = span_longest_ns(last), other = span_longest_ns(next);
    if (((last->start_ns ^ next->start_ns) | longest | other) >= cell_ns || cell_ns == 1 ||
        (last->flags | next->flags) & (SPAN_KEPT | SPAN_AT_SEAM))
        return false;
    last->flags = SPAN_MERGED | ((last->flags | next->flags) & (SPAN_MIXED | SPAN_ESTIMATED)) |
                  (last->function != next->function ? SPAN_MIXED : 0);
    last->function = other > longest ? next->function : last->function;
    last->longest_ns = MAX(longest, other);
    last->end_ns = MAX(last->end_ns, next->end_ns);
    last->calls += next->calls;
    last->ordinal = 0;
    times_add(&last->inclusive, next->inclusive);
    return true;
}

void timeline_append(struct timeline *timeline, uint32_t thread, uint32_t depth,
                     const struct span *span);

/* Adds a span to the end of its lane. */
static inline void timeline_add(struct timeline *timeline, uint32_t thread, uint32_t depth,
                                struct span span)
{
    const thread_lanes *lanes = &timeline->threads[thread];
    const span_lane *lane = depth < lanes->count ? &lanes->items[depth] : NULL;
    if (lane && lane->count && span_absorb(&lane->items[lane->count - 1], &span, timeline->cell_ns))
        return;
    struct span copy = span; /* so that `span` can stay in registers */
    timeline_append(timeline, thread, depth, &copy);
}

/* The index of the first span that ends at or after `ns`, or the lane's count. */
size_t timeline_seek(const span_lane *lane, uint64_t ns);
/* Gives SPAN_KEPT to these calls and their callers alone: at most `limit` spans. */
void timeline_keep(struct timeline *timeline, const struct highlights *highlights, size_t limit);
/* Moves the spans of `from` to the ends of the lanes of `into`, which then needs timeline_join().
 */
void timeline_gather(struct timeline *into, struct timeline *from);
/* Puts the lanes in order, and makes one span of each call that was cut between blocks. */
void timeline_join(struct timeline *timeline);
/* Merges until at most `max_spans` remain beside the seams, or nothing more can be done. */
void timeline_shrink(struct timeline *timeline, size_t max_spans);
/* A copy of the spans of these threads, or with NULL of all, that touch a window. It is shrunk to
 * `max_spans`. */
struct timeline timeline_slice(const struct timeline *timeline, const bool *threads,
                               uint64_t from_ns, uint64_t to_ns, size_t max_spans);
void timeline_free(struct timeline *timeline);

/* Visits each lane, as `lane`. */
#define FOR_EACH_LANE(lane, timeline)                                       \
    for (thread_lanes *lanes_ = (timeline)->threads;                        \
         lanes_ < (timeline)->threads + (timeline)->thread_count; lanes_++) \
        for (span_lane *lane = lanes_->items; lane && lane < lanes_->items + lanes_->count; lane++)

#endif
