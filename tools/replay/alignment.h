/* Lines the stacks of a thread's samples up with its timed frames.
 *
 * A sample has the native frames, timed or not, and events have the timed frames, native or guest.
 * Either may lack one: a stack is cut, or an inlined frame has no debug information, or the sample
 * fell between a function's first instruction and its site. */
#ifndef FTRACE_REPLAY_ALIGNMENT_H
#define FTRACE_REPLAY_ALIGNMENT_H

#include "replay/state.h"
#include "trace/sample.h"

/* The frames that have no events between a timed caller and a timed callee. */
struct bridge {
    ARRAY(uint32_t) functions; /* outermost first */
    uint64_t sample;           /* the serial of the last that was asked about it */
};

struct alignment {
    const struct trace *trace;
    const struct sample *next; /* the first that is still to fall */
    uint64_t serial;           /* of that one */
    struct aligned_function {
        uint64_t untimed_from_ns; /* when it began to run without events; UINT64_MAX if never */
        uint64_t sample;          /* the serial of the last that had it */
        bool has_bridge;          /* some bridge leads to it */
        bool runs_guests;         /* a stock VM's interpreter loop, or the way into it */
    } * functions;
    struct map bridges; /* of this thread, by caller and callee: struct bridge */
};

void alignment_init(struct alignment *alignment, const struct trace *trace);
/* Forgets what it has learnt, for another thread. */
void alignment_forget(struct alignment *alignment);
void alignment_free(struct alignment *alignment);

/* Whether the function may be running without events at that time. */
bool alignment_is_untimed(const struct alignment *alignment, uint32_t function, uint64_t now_ns);

/* The sample must last until the next call. NULL when there are no more. */
void alignment_expect(struct alignment *alignment, const struct sample *next);
/* For that sample, as it falls: returns the index of its first frame that lies inside `*owner`, the
 * timed function that it ran in. That is its depth if it fell in the owner's own code. */
size_t alignment_place(const struct alignment *alignment, const struct player *player,
                       uint32_t *owner);
/* What lies between the top timed frame and a call of `callee` that begins now, or NULL. A call in
 * which a sample will fall gets that sample's frames, and any other those of a call nearby. */
const struct bridge *alignment_bridge(struct alignment *alignment, const struct player *player,
                                      uint32_t callee);

#endif
