/* The one set of selectors, and the part of a trace that they select. Every analysis reads its
 * calls through selection_replay() or selection_replay_parallel(). */
#ifndef FTRACE_ANALYSIS_SELECTION_H
#define FTRACE_ANALYSIS_SELECTION_H

#include "replay/replay.h"

#define NO_FUNCTION UINT32_MAX
/* A worker's context ends with this much padding, so that no two share a cache line. */
#define CACHE_LINE 128

enum time_kind { TIME_WALL, TIME_CPU };
enum { TIME_NOT_GIVEN = -1 };
enum frame_kinds { FRAMES_BOTH, FRAMES_NATIVE, FRAMES_GUEST };

typedef ARRAY(const char *) text_list;

/* As the user gave them. Zero selects everything. */
struct selectors {
    text_list functions, files;   /* globs: the functions to show */
    text_list hidden;             /* globs: functions whose time goes to their callers */
    text_list under;              /* globs: only these functions' calls, and what they call */
    text_list where;              /* conditions on values, as in where.h */
    text_list threads, processes; /* ids, or globs of names */
    uint64_t from_ns, to_ns, min_duration_ns, depth;
    int frames; /* enum frame_kinds */
    int time;   /* enum time_kind, or TIME_NOT_GIVEN */
    bool raw;
    bool may_match_nothing; /* for one side of a comparison */
};

/* What `functions` and `files` do to the functions that they leave out. */
enum selection_use {
    SELECT_ROWS,   /* they are replayed, so no figure changes, and `shown` is false for them */
    SELECT_FRAMES, /* they are hidden, for views that nest */
};

struct selection {
    struct trace *trace;
    enum time_kind time;      /* the time to sort, prune and draw by */
    enum time_kind call_time; /* the time that single calls are measured by */
    const bool *shown;        /* by function */
    /* Its `threads` is never NULL. The caller may set its `progress`. */
    struct replay_options options;
    uint64_t min_duration_ns;
    const bool *under;   /* by function, or NULL */
    struct where *where; /* or NULL */
    uint32_t depth_under;
};

/* Whether calls are chosen by their callers or their values. */
static inline bool selection_picks_calls(const struct selection *selection)
{
    return selection->under || selection->where;
}

/* Fails, with near matches, if a selector matches nothing. */
bool selection_init(struct selection *selection, struct trace *trace,
                    const struct selectors *selectors, enum selection_use use, struct error *error);
void selection_free(struct selection *selection);

/* The selected timeline: as replay_in_order(). Calls under the minimum duration are left out, and
 * their time goes to their callers. */
void selection_replay(const struct selection *selection, const struct replay_consumer *consumer,
                      void *context);

/* As replay_in_parallel(), with `count` contexts of `size` bytes each in one array. */
size_t selection_workers(const struct selection *selection);
void selection_replay_parallel(const struct selection *selection,
                               const struct replay_consumer *consumer, void *contexts, size_t size,
                               size_t count);

/* Whether a selection of frames holds any call or count. It stops at the first. */
bool selection_has_calls(const struct selection *selection);

/* Where the window ends: no earlier than it starts, and no later than the trace does. */
uint64_t selection_end_ns(const struct selection *selection);

/* The shortest time that the trace's clocks can tell from zero. */
double selection_resolution_ns(const struct selection *selection);

/* Samples know only CPU time, so with them a share of wall time would mix the two. */
static inline enum time_kind selection_share_time(const struct selection *selection)
{
    return selection->trace->has_samples ? TIME_CPU : selection->time;
}

static inline uint64_t times_get(struct times times, enum time_kind kind)
{
    return kind == TIME_CPU ? times.cpu : times.wall;
}

static inline void times_add(struct times *sum, struct times more)
{
    sum->wall += more.wall;
    sum->cpu += more.cpu;
}

/* Stops at zero. */
static inline void times_subtract(struct times *sum, struct times less)
{
    sum->wall -= MIN(less.wall, sum->wall);
    sum->cpu -= MIN(less.cpu, sum->cpu);
}

/* Whether the piece adds a call, and the trace cannot be sure of its caller. */
static inline bool call_has_unsure_caller(const struct call *call)
{
    return !(~call->flags & (CALL_COUNTS | CALL_CALLER_ESTIMATED));
}

/* For qsort: the larger number first. */
static inline int larger_first(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

#endif
