/* A thread's tape: where its calls go, untimed, while the sampled clock stands still.
 *
 * A stub compares the clock with the tick of the thread's last timed event. If they are equal it
 * sets the guard, stores its events at the cursor, moves that, and clears the guard. Otherwise, or
 * if the guard is set or the tape full, the event goes into the stream as any other does.
 *
 * So a signal handler that interrupts a stub leaves the tape alone, and loses nothing. If it never
 * returns, the guard stays set, and the thread is only slower until tape_arm() sees that. */
#ifndef FTRACE_TAPE_H
#define FTRACE_TAPE_H

#include "os.h"
#include "thread.h"

/* Stubs reach this through the thread pointer, to need one register and no chain of loads. */
struct tape_head {
    uint32_t *volatile cursor;
    uint32_t *volatile limit; /* below it there is room for ARCH_RUN_LIMIT events and a zero */
    volatile uint64_t tick;
    volatile uintptr_t guard; /* the stack pointer of a stub that is writing, or 0 */
};

_Static_assert(offsetof(struct tape_head, cursor) == TAPE_CURSOR &&
                   offsetof(struct tape_head, limit) == TAPE_LIMIT &&
                   offsetof(struct tape_head, tick) == TAPE_TICK &&
                   offsetof(struct tape_head, guard) == TAPE_GUARD,
               "thread_layout.h is out of step");

extern _Thread_local struct tape_head tape_head OS_STATIC_TLS;

/* Light code. */

/* Lets stubs use the tape until the clock moves. `stack` is that of a site that was just logged. */
void tape_arm(struct thread *thread, uintptr_t stack);
/* The value for a NOTE_TAPE_AT, or 0 if the stream knows of every event on the tape. Log it before
 * anything else, and then store it in `thread->tape_noted`. */
uint64_t tape_news(const struct thread *thread);

/* A handler that forks may leave a stub half run in both processes. */
void tape_before_fork(struct thread *thread);
void tape_forget_parent(void);

/* Heavy code. Calls `action` with `stand_in` armed, on a tape that goes nowhere. */
void tape_rehearse(struct thread *stand_in, void (*action)(void *argument), void *argument);

#endif
