/* Tells the trace of setjmp, longjmp, ucontext switches and exceptions. */
#ifndef FTRACE_JUMPS_H
#define FTRACE_JUMPS_H

#include <stdint.h>
#include <ucontext.h>

void jumps_init(void);

/* For the assembly stand-ins. Each returns the code to go on to. `arguments` are those that came in
 * registers, and `stack` is the caller's stack pointer, where any more begin. */
void *interposed_call(unsigned which, void *const *arguments, void *const *stack, void *caller);
uintptr_t interposed_fiber_ends(const ucontext_t *link);

#endif
