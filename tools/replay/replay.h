/* Turns a trace's events into properly nested calls, and hands them to a consumer.
 *
 * A call reaches the consumer in one piece or several. It is cut where its fiber is suspended,
 * where a guest and a native frame close out of order, at the edges of a time window and, in a
 * parallel replay, between blocks. Times add up over pieces, and exactly one piece has CALL_COUNTS,
 * so a sum needs no more care than that. */
#ifndef FTRACE_REPLAY_REPLAY_H
#define FTRACE_REPLAY_REPLAY_H

#include "trace/trace.h"

/* Nanoseconds, without waits for the recorder and, unless `raw`, without the cost of the hooks. */
struct times {
    uint64_t wall, cpu;
};

enum call_flag {
    /* This piece adds one to the function's calls. None does for a call that began before the
     * window, the ring or a fork, nor for a resumed coroutine or a sample. Final only at leave. */
    CALL_COUNTS = 1,
    /* The function is already open further out, so its inclusive time is counted there. */
    CALL_RECURSIVE = 2,
    /* At leave: every piece of this counted call has now been delivered, and `whole` is set. */
    CALL_WHOLE = 4,
    /* At leave: it never returned, and ends at the last known time. */
    CALL_UNFINISHED = 8,
    /* At leave: a jump or an exception closed it, with no exit of its own. */
    CALL_UNWOUND = 16,
    /* An earlier piece exists, or the call began where the trace cannot see. */
    CALL_CONTINUED = 32,
    /* At leave: the call goes on in a later piece. */
    CALL_SUSPENDED = 64,
    /* The replay cut the call between blocks: before this piece or, at leave, after it. */
    CALL_AT_SEAM = 128,
    /* Samples put this piece here, not events. It never has CALL_WHOLE, and its `id` is 0. A timed
     * call whose function is demoted while it is open gains the flag, and keeps its id and count.
     */
    CALL_ESTIMATED = 256,
    /* A demoted function may lie unseen between this call and `caller`, or `caller` is estimated.
     */
    CALL_CALLER_ESTIMATED = 512,
};

/* Valid during the callback, as is the chain of its callers. */
struct call {
    struct call *caller; /* NULL at the root */
    uint32_t function;   /* index into trace.functions */
    uint32_t thread;     /* index into trace.threads */
    uint32_t depth;      /* 0 at the root */
    uint32_t flags;
    /* The same in every piece and every replay, and unique in the trace. Among calls that began on
     * one thread, it rises in the order in which they began. */
    uint64_t id;
    uint64_t start_ns, end_ns; /* where the piece lies on the timeline, hooks and waits included */
    struct times inclusive, exclusive; /* of this piece; set at leave, like end_ns */
    struct times whole;                /* the inclusive time of all pieces */
    uint64_t whole_start_ns;           /* with `whole`: when the first piece began */
    uintptr_t user;                    /* the consumer's own, from enter to leave */
};

struct replay_consumer {
    void (*enter)(void *context, struct call *call); /* may be NULL */
    void (*leave)(void *context, struct call *call);
};

/* Zero replays everything. */
struct replay_options {
    const bool *threads; /* by index: which to replay. NULL for all */
    /* By index: which functions have frames. NULL for all. The rest are as if never instrumented:
     * their own time goes to the nearest caller that is kept. */
    const bool *functions;
    uint32_t max_depth;      /* deeper frames are hidden in the same way. 0 for no limit */
    uint64_t from_ns, to_ns; /* calls are clipped to this window. to_ns 0 for no end */
    bool raw;                /* leave the cost of the hooks in */
    /* Called now and then, by one thread at a time, with the share done from 0 to 1. Returning
     * false ends the replay early. May be NULL. */
    bool (*progress)(void *context, double done);
    void *progress_context;
};

/* Replays thread after thread, in index order, each from start to end. */
void replay_in_order(struct trace *trace, const struct replay_options *options,
                     const struct replay_consumer *consumer, void *context);

/* How many contexts replay_in_parallel() can keep busy on this machine: 1 or more. */
size_t replay_workers(const struct trace *trace);

/* Replays blocks in any order on `count` threads, each with its own context. A context sees some
 * blocks at a time, from an empty stack to an empty stack. Sums equal those of replay_in_order().
 */
void replay_in_parallel(struct trace *trace, const struct replay_options *options,
                        const struct replay_consumer *consumer, void *const *contexts,
                        size_t count);

#endif
