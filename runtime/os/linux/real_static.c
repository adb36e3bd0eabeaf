/* The real functions in a static program, where the linker's --wrap names them. */
#include "interposed.h"
#include "jumps.h"

/* A C program has no __cxa_begin_catch, and never reaches its stand-in. */
#define X(name, kind) void __real_##name(void);
INTERPOSED(X)
#undef X
#pragma weak __real___cxa_begin_catch

void *jumps_real_function(unsigned which, const void *caller)
{
#define X(name, kind) __real_##name,
    static void *const functions[] = {INTERPOSED(X)};
    (void)caller;
    return functions[which];
}
