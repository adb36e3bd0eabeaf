/* What a replay is asked for, and what it delivers. replay.h makes one. */
#ifndef FTRACE_REPLAY_CALL_H
#define FTRACE_REPLAY_CALL_H

#include <stdbool.h>
#include <stdint.h>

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
    /* With CALL_WHOLE: the call was suspended for a while, and `away_ns` is set. */
    CALL_RESUMED = 1024,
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
    uint64_t away_ns;                  /* the time between its pieces */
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
    bool timed_only;         /* leave the samples out */
    bool without_bridges;    /* put no estimated frame between two timed ones */
    /* For a trace that is one slice of a recording: see replay_carry_next(). May be NULL. */
    struct replay_carry *carry;
    /* Called now and then, by one thread at a time, with the share done from 0 to 1. Returning
     * false ends the replay early. May be NULL. */
    bool (*progress)(void *context, double done);
    void *progress_context;
};

#endif
