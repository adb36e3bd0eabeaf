/* Sees a thread move to another stack, which a program may do in its own assembly.
 *
 * Each hook checks that the stack pointer is in a window. While a thread is on its own stack that
 * is the whole of it, so a program that never switches never comes here. On any other it is a few
 * kilobytes, since nobody says where such a stack ends, and the recorder works that out. */
#ifndef FTRACE_STACKS_H
#define FTRACE_STACKS_H

#include "thread.h"

/* The program switches through ucontext, whose stand-ins say exactly where. Nothing is inferred. */
extern volatile bool stacks_are_announced;
/* Some thread has been on a stack that is not its own. */
extern volatile bool stacks_are_several;

/* Heavy code: as a thread starts to log. A forked one may have inherited frames. */
void stacks_begin(struct thread *thread, bool inherits);

/* Light code. */
static inline bool stacks_is_outside(const struct thread *thread, uintptr_t stack)
{
    return stack - thread->outside.start < thread->outside.size;
}

/* Heavy code: moves the window to a stack pointer that is outside it. False if there is no news for
 * the recorder; otherwise `thread->stack_place` is for a NOTE_STACK. */
bool stacks_move(struct thread *thread, uintptr_t stack);

#endif
