/* Who called whom, for a program that counts its own calls. While it is asked for, every site takes
 * the slow path to event.c, and each thread keeps a stack of the frames opened since counting
 * began. What that simple stack cannot follow makes all edges unknown, and never wrong. */
#ifndef FTRACE_CALLERS_H
#define FTRACE_CALLERS_H

#include <stdatomic.h>

#include "hook_abi.h"
#include "thread.h"

enum { CALLERS_DEPTH = 1 << 18, CALLERS_SLOT_BITS = 19, CALLERS_EDGES = 1 << 18 };
enum { CALLERS_SLACK = 128 }; /* bytes by which an inlined frame may begin below its callee */
enum callers_loss { CALLERS_KNOWN, CALLERS_JUMPED, CALLERS_FULL };

struct caller_frame {
    uintptr_t stack; /* at its entry */
    uint32_t function;
    bool has_landed;     /* it is the catcher, though inlining may have put its entry deeper */
    bool has_left_stack; /* by a tail call. It stays the caller until the chain returns */
};

/* Counts only rise, since other threads may be adding to them. */
struct edge_slot {
    _Atomic uint64_t key; /* caller << 32 | callee, or 0 if free. Caller 0 is none that is known */
    _Atomic uint64_t calls;
    uint64_t at_begin, latest;
};

struct edge_table {
    struct edge_slot slots[1 << CALLERS_SLOT_BITS];
    _Atomic uint32_t count;
    _Atomic uint32_t order[CALLERS_EDGES]; /* 1 + each slot in use; 0 while that is being written */
};

extern struct callers {
    volatile uint32_t period; /* 0 while nothing is followed. Else `table` is set, for good */
    volatile enum callers_loss loss;
    struct edge_table *table;
} callers;

/* Heavy code, under the process lock. */

/* After every site is on. `period` is new, and not 0. */
void callers_begin(uint32_t period);
/* Before any site goes off. */
void callers_end(void);
/* For a thread whose program tally is set. */
void callers_prepare(struct thread *thread);
/* Visits each edge that has calls since callers_begin(), and until callers_end(). */
void callers_each(void (*visit)(uint32_t caller, uint32_t callee, uint64_t calls, void *context),
                  void *context);

/* Light code. It is here so that it is compiled as event.c is. */

static inline void callers_lose(enum callers_loss loss)
{
    if (callers.period)
        callers.loss = loss;
}

static inline void callers_count(uint64_t key)
{
    struct edge_table *table = callers.table;
    for (uint32_t at = key * 0x9e3779b97f4a7c15u >> (64 - CALLERS_SLOT_BITS);;
         at = (at + 1) % (1 << CALLERS_SLOT_BITS)) {
        uint64_t found = table->slots[at].key;
        if (!found && table->count >= CALLERS_EDGES) {
            callers_lose(CALLERS_FULL);
            return;
        }
        if (!found && atomic_compare_exchange_strong(&table->slots[at].key, &found, key)) {
            uint32_t place = table->count++;
            if (place < CALLERS_EDGES)
                table->order[place] = at + 1;
            else
                callers_lose(CALLERS_FULL);
            found = key;
        }
        if (found == key) {
            table->slots[at].calls++;
            return;
        }
    }
}

/* NULL unless the thread's callers are followed. */
static inline volatile struct caller_frame *callers_frames(struct thread *thread)
{
    uint32_t period = callers.period;
    if (!period || !thread->caller_frames)
        return NULL;
    if (thread->caller_period != period) {
        thread->caller_depth = 0;
        thread->caller_period = period;
    }
    return thread->caller_frames;
}

/* An exception has come to this stack pointer, so the frames that began deeper are over. */
static inline void callers_unwind(struct thread *thread, uintptr_t stack)
{
    volatile struct caller_frame *frames = callers_frames(thread);
    for (; frames && thread->caller_depth; thread->caller_depth--) {
        volatile struct caller_frame *top = &frames[thread->caller_depth - 1];
        if (top->has_landed || top->stack >= stack) {
            top->has_landed = false;
            return;
        }
    }
}

static inline void callers_follow(struct thread *thread, enum ftrace_site_kind kind,
                                  uint32_t function, uintptr_t stack)
{
    volatile struct caller_frame *frames = callers_frames(thread);
    if (!frames)
        return;
    uint32_t depth = thread->caller_depth, top = depth ? frames[depth - 1].function : 0;
    if (kind == FTRACE_SITE_ENTER || kind == FTRACE_SITE_LEAF) {
        /* A call that begins well above its caller follows a jump or a fiber's switch that nothing
         * announced. */
        if (depth && !frames[depth - 1].has_left_stack &&
            stack > frames[depth - 1].stack + CALLERS_SLACK)
            callers_lose(CALLERS_JUMPED);
        callers_count((uint64_t)top << 32 | function);
    }
    switch (kind) {
    case FTRACE_SITE_LEAF:
        break;
    case FTRACE_SITE_ENTER:
    case FTRACE_SITE_REENTER:
        if (depth == CALLERS_DEPTH) {
            callers_lose(CALLERS_FULL);
            break;
        }
        /* Twice, since a signal handler may use the slot before it is taken, or read it after. */
        frames[depth].function = function;
        frames[depth].stack = stack;
        thread->caller_depth = depth + 1;
        frames[depth].function = function;
        frames[depth].stack = stack;
        frames[depth].has_landed = frames[depth].has_left_stack = false;
        break;
    case FTRACE_SITE_EXIT:
        if (depth && top != function)
            callers_lose(CALLERS_JUMPED);
        thread->caller_depth = depth - (depth != 0);
        break;
    case FTRACE_SITE_LAND:
        while (depth && frames[depth - 1].function != function)
            depth--;
        thread->caller_depth = depth;
        if (depth)
            frames[depth - 1].has_landed = true;
        break;
    case FTRACE_SITE_UNWIND:
        while (depth && frames[depth - 1].stack < stack)
            depth--;
        thread->caller_depth = depth;
        break;
    case FTRACE_SITE_TAIL:
        if (depth)
            frames[depth - 1].has_left_stack = true;
        break;
    case FTRACE_SITE_ARRIVE: /* harmless the first time, when its own frame is on top */
        if (depth && top != function)
            callers_lose(CALLERS_JUMPED);
        break;
    default:
        callers_lose(CALLERS_JUMPED);
    }
}

#endif
