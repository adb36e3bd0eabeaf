/* The functions that were stood in for. real_shared.c or real_static.c provides this. */
#ifndef FTRACE_REAL_H
#define FTRACE_REAL_H

#include <stdint.h>

#include "interposed.h"

/* At start-up, since a signal handler may be the first to need one. */
void real_init(void);
/* The one that the code at `caller` would have reached without us. That may be NULL for libc's. */
void *real_function(enum interposed which, const void *caller);
#define REAL(name) ((__typeof__(name) *)real_function(WHICH_##name, NULL))
/* The stack pointer of the frame in an unwinder's context, given its _Unwind_SetIP; or 0. */
uintptr_t real_landing_stack(void *set_ip, void *context);

#endif
