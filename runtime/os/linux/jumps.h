/* Tells the trace of setjmp, longjmp, ucontext switches and caught exceptions. */
#ifndef FTRACE_JUMPS_H
#define FTRACE_JUMPS_H

#include <stdint.h>
#include <ucontext.h>

/* Looks up libc's functions now, since a signal handler may be the first to jump. */
void jumps_init(void);

/* For the assembly stand-ins. Each returns the code to go on to. */
void *interposed_call(unsigned which, void *first, void *second, uintptr_t stack, void *caller);
uintptr_t interposed_fiber_ends(const ucontext_t *link);

/* real_shared.c or real_static.c: the function that was stood in for. `caller` may be NULL for one
 * that is in libc. */
void *jumps_real_function(unsigned which, const void *caller);

#endif
