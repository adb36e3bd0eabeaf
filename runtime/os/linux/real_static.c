/* The real functions in a static program, where the linker's --wrap names them. */
#include "real.h"

#define X(name, kind) void __real_##name(void);
INTERPOSED(X)
#undef X
uintptr_t _Unwind_GetCFA(void *context);

/* A program that lacks these never reaches their stand-ins. */
#pragma weak __real___cxa_begin_catch
#pragma weak __real__Unwind_SetIP
#pragma weak _Unwind_GetCFA
/* Nor need it be linked in: memory_lock.c can do all that it does. */
#pragma weak __real_mlockall

void real_init(void) {}

void *real_function(enum interposed which, const void *caller)
{
#define X(name, kind) __real_##name,
    static void *const functions[] = {INTERPOSED(X)};
    (void)caller;
    return functions[which];
}

uintptr_t real_landing_stack(void *set_ip, void *context)
{
    (void)set_ip;
    return _Unwind_GetCFA ? _Unwind_GetCFA(context) : 0;
}
