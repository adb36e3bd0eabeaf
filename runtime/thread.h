/* What the runtime keeps for each thread, and how its code gets a safe place to run.
 *
 * The runtime has three tiers. Hooks are assembly. Light code (event.c, tape.c) may be interrupted
 * anywhere, and uses neither vector registers nor libc. Heavy code runs inside thread_run(). */
#ifndef FTRACE_THREAD_H
#define FTRACE_THREAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "event_layout.h"
#include "repeats.h"
#include "thread_layout.h"

#define COUNTER_PAGE_SHIFT 12
#define COUNTER_PAGE_SIZE (1 << COUNTER_PAGE_SHIFT)
#define COUNTER_PAGES (EVENT_FUNCTION_LIMIT >> COUNTER_PAGE_SHIFT)
#define COUNTER_STRIDE (64 << 10) /* in bytes, between pages that sites count in by themselves */
#define THREAD_NAME_SIZE 64
#define MESSAGE_SIZE 2048

/* One thread's counts of calls, by id. */
struct tally {
    struct tally *next;
    uint64_t *pages[COUNTER_PAGES];
    struct caller_frame *caller_frames; /* for the thread that has a program's tally, or NULL */
};
enum tally_owner { FOR_RECORDING, FOR_PROGRAM, TALLY_OWNERS };

struct stack_range {
    uintptr_t start, size;
};

/* What a thread has in one recording. All of it is zeroed when the thread moves to the next. */
struct stream {
    bool is_open, has_waited, has_failed;
    uint32_t process; /* its serial */
    char name[THREAD_NAME_SIZE];
    uint64_t plan_noted; /* the last NOTE_PLAN */
    uint64_t cut_tick;   /* when recording stopped, until the stream has been told */

    /* The current chunk. */
    uint64_t chunk_cursor; /* of its first slot */
    uint64_t *chunk_end;   /* its last word, which is always NOTE_END; NULL if there is no chunk */
    uint64_t pause_tick;
    uint64_t measured_tick, measured_ns, measured_cpu_ns;

    /* The current tape, or NULL, and positions: of its start, and in the last NOTE_TAPE_AT. */
    struct tape *volatile tape;
    volatile uint64_t tape_start, tape_noted;
    bool lacks_tape;  /* for good */
    bool shares_tape; /* a forked child may yet write to it */

    struct account {                  /* with the budget */
        uint64_t hook_cost, overhead; /* as in NOTE_HOOK_COST; ticks in the slow path */
        uint64_t tick, ns, cpu_ns;    /* when it was last charged, */
        uint32_t chunk, position;     /* and how far it had written */
        int64_t credit;               /* in ticks */
    } account;

    struct tally tally;     /* its pages are the recorder's, which frees them after the thread */
    uint32_t in_line_pages; /* the first of those, where sites count by themselves */
    bool has_ended;

    struct repeats repeats;
    uint64_t sink_state[40];
};

/* A forked child finds this zeroed, however it was forked, and zero sends every hook to the slow
 * path. So a child never writes to its parent's chunks. */
struct thread {
    /* The next slot is at base + (uint32_t)cursor. An interrupted hook may store a stale cursor and
     * last_tick: the first then matches no slot, and the second only errs early. */
    volatile uint64_t cursor;
    uintptr_t base;
    volatile uint64_t last_tick;
    /* Hooks log in line while less than this has passed since last_tick. Any thread may zero it. */
    volatile uint64_t fast_gap;
    const volatile uint64_t *sampled_clock;
    /* The same, from the thread pointer, while stubs may use the tape. Any thread may zero it, and
     * they then read the thread pointer itself, which is no tick. */
    volatile intptr_t tape_clock;
    /* All that lies outside the window of stacks.h, going round the end of memory. A stack pointer
     * there sends a hook to the slow path. Any thread may widen it. */
    volatile struct stack_range outside;

    /* The plan that it follows: good while `generation` is that of the plan in force. */
    volatile uint32_t generation;
    enum policy policy;                  /* POLICY_OFF too if its stream has failed */
    struct tally *tallies[TALLY_OWNERS]; /* NULL for each that it does not count for */

    uint64_t *volatile fast_counters[COUNTER_PAGES]; /* where counting stubs increment, or NULL */
    volatile bool has_counter_page[COUNTER_PAGES];   /* in this generation */

    struct stack_range own_stack, fiber_window; /* the second, while `stack_place` is not 0 */
    volatile uintptr_t stack_place;             /* as in its last NOTE_STACK */

    /* For callers.h. The depth is of that period, and counts as 0 in any other. */
    struct caller_frame *caller_frames;
    volatile uint32_t caller_period, caller_depth;

    struct thread *next;
    bool is_stand_in;
    _Atomic bool is_busy; /* inside thread_run() */
    uint32_t tid;
    uint32_t chunks; /* taken so far, in any recording, so that no cursor comes twice */

    struct recording *recording; /* that of `stream`, or NULL */
    struct stream stream;

    /* Passed on to the thread that reuses this struct. */
    struct tally *program_tally; /* its counts outlive the thread, and survive a fork */
    void *window;                /* the file sink's */

    char message[MESSAGE_SIZE]; /* for ftrace_calls_mismatch() */
};

_Static_assert(offsetof(struct thread, cursor) == THREAD_CURSOR &&
                   offsetof(struct thread, base) == THREAD_BASE &&
                   offsetof(struct thread, last_tick) == THREAD_LAST_TICK &&
                   offsetof(struct thread, fast_gap) == THREAD_FAST_GAP &&
                   offsetof(struct thread, sampled_clock) == THREAD_SAMPLED_CLOCK &&
                   offsetof(struct thread, tape_clock) == THREAD_TAPE_CLOCK &&
                   offsetof(struct thread, outside.start) == THREAD_OUTSIDE_START &&
                   offsetof(struct thread, outside.size) == THREAD_OUTSIDE_SIZE &&
                   offsetof(struct thread, fast_counters) == THREAD_FAST_COUNTERS,
               "thread_layout.h is out of step");

/* Zeroed in a forked child, like struct thread. */
struct process {
    _Atomic uint32_t lock;
    uint32_t pid;
    const struct recording *joined; /* the last recording in which it opened a stream, */
    uint32_t serial;                /* its number there, */
    uint32_t revision;              /* and the last list of demoted functions that it logged */
    uint32_t guest_cost;            /* as it last logged it there */
    _Atomic bool is_calibrating;
    _Atomic uint32_t forks;
    _Atomic uint64_t fiber_switches;
    struct thread *threads, *next_to_check;
};

extern struct process *_Atomic this_process; /* NULL until threads_init() */

/* Stand-ins that are never written. A thread has the first until it needs its own, and the second
 * inside thread_run(), so that the program's own malloc or strlen is not traced on our account. */
extern struct thread thread_unborn, thread_busy;

/* Readies the process. Any number of threads may call it at once: it is true for the one that did.
 */
bool threads_init(void);

/* Runs heavy code with all signals blocked, and every register and errno kept. Does nothing if the
 * thread is already inside it. */
void thread_run(void (*action)(struct thread *thread, void *argument), void *argument);

/* Sends the thread's next event to the slow path. Any thread may call it. */
void thread_disarm(struct thread *thread);

/* Guards the runtime's shared state. Heavy code only.
 *
 * fork() does not take it, since the thread that holds a lock of libc's may be waiting for it. So a
 * child may find any change half made. Build what is new aside, and show it by one PUBLISH(). */
void process_lock(void);
void process_unlock(void);
#define PUBLISH(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

/* For a child of fork(), where the system may not have zeroed anything. */
void threads_forget_parent(void);

#endif
