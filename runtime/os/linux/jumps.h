/* Tells the trace of setjmp, longjmp, ucontext switches and exceptions. */
#ifndef FTRACE_JUMPS_H
#define FTRACE_JUMPS_H

#include <stdint.h>
#include <ucontext.h>

#include "interposed.h"

/* The rest are as for interposed_call(). */
void jumps_note(enum interposed_kind kind, void *real, void *const *arguments, uintptr_t stack);
/* For interpose.S. Returns the code to go on to. */
uintptr_t interposed_fiber_ends(const ucontext_t *link);

#endif
