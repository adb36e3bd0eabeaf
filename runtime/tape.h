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

#include "thread.h"

/* Light code. */

/* Lets stubs use the tape until the clock moves. `stack` is that of a site that was just logged. */
void tape_arm(struct thread *thread, uintptr_t stack);
/* A handler that forks may leave a stub half run in both processes. */
void tape_before_fork(struct thread *thread);

#endif
