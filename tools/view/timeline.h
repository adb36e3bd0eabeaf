/* A timeline of bounded size. Each depth of each thread is a lane of spans. When there are too many
 * spans, time is cut into cells, and calls shorter than a cell that start in the same one become a
 * single span. The cell doubles until the spans fit, so one replay is enough. */
#ifndef FTRACE_VIEW_TIMELINE_H
#define FTRACE_VIEW_TIMELINE_H

#include "view/highlights.h"

/* page/model.js has the same values. */
enum span_flag {
    SPAN_MERGED = 1,
    SPAN_MIXED = 2, /* merged from calls of more than one function */
    SPAN_CONTINUED = 4,
    SPAN_SUSPENDED = 8,
    SPAN_UNFINISHED = 16,
    SPAN_UNWOUND = 32,
    SPAN_KEPT = 64, /* a highlight or its caller, which is never merged */
};

struct span {
    uint64_t start_ns, end_ns;
    uint64_t longest_ns; /* the longest piece in it, which is a call of `function` */
    uint64_t calls;
    struct times inclusive;
    uint32_t function, flags;
};

typedef ARRAY(struct span) span_lane;
typedef ARRAY(span_lane) thread_lanes;

struct timeline {
    thread_lanes *threads; /* by index, and then by depth */
    size_t thread_count, span_count, lane_count;
    uint64_t cell_ns;     /* a power of two; 1 while nothing is merged */
    uint32_t depth_limit; /* deeper calls are left out */
    uint32_t depth;       /* of the deepest stack, left out or not */
};

struct timeline timeline_build(const struct selection *selection,
                               const struct highlights *highlights, size_t max_spans);
/* Merges until at most `max_spans` remain, or nothing more can be done. */
void timeline_shrink(struct timeline *timeline, size_t max_spans);
void timeline_free(struct timeline *timeline);

#endif
