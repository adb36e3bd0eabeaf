/* Where a thread stands on its tape, which tape.h describes. Light code. */
#ifndef FTRACE_TAPE_HEAD_H
#define FTRACE_TAPE_HEAD_H

#include "os.h"
#include "thread.h"

/* Stubs reach this through the thread pointer, to need one register and no chain of loads. */
struct tape_head {
    uint32_t *volatile cursor;
    uint32_t *volatile limit; /* below it there is room for ARCH_ROW_LIMIT events and a zero */
    volatile uint64_t tick;
    volatile uintptr_t guard; /* the stack pointer of a stub that is writing, or 0 */
    uintptr_t floor, ceiling; /* a call made with the stack pointer elsewhere goes to the stream */
};

_Static_assert(offsetof(struct tape_head, cursor) == TAPE_CURSOR &&
                   offsetof(struct tape_head, limit) == TAPE_LIMIT &&
                   offsetof(struct tape_head, tick) == TAPE_TICK &&
                   offsetof(struct tape_head, floor) == TAPE_FLOOR &&
                   offsetof(struct tape_head, ceiling) == TAPE_CEILING &&
                   offsetof(struct tape_head, guard) == TAPE_GUARD,
               "thread_layout.h is out of step");

extern _Thread_local struct tape_head tape_head OS_STATIC_TLS;

void tape_head_load(struct tape *tape);
/* The value for a NOTE_TAPE_AT, or 0 if the stream knows of every event on the tape. Log it before
 * anything else, and then store it in `tape_noted`. */
uint64_t tape_head_news(const struct stream *stream);
/* Leaves the tape to its owner: the parent of a fork, or a recording that has ended. */
void tape_head_unload(void);

/* Heavy code. Calls `action` with `stand_in` armed, on a tape that goes nowhere. */
void tape_head_rehearse(struct thread *stand_in, void (*action)(void *argument), void *argument);

#endif
