/* The functions that the runtime stands in for, so that it sees what uninstrumented code does.
 * The shared runtime takes their names. The static one is linked with --wrap for each X(). */
#ifndef FTRACE_INTERPOSED_H
#define FTRACE_INTERPOSED_H

/* A process may have several unwinders and C++ runtimes, and has one libc. */
#define INTERPOSED_FROM_UNWINDERS(X) \
    X(__cxa_begin_catch, CATCH)      \
    X(_Unwind_SetIP, LANDING)

#define INTERPOSED_FROM_LIBC(X) \
    X(setjmp, SAVE)             \
    X(_setjmp, SAVE)            \
    X(__sigsetjmp, SAVE)        \
    X(getcontext, GET_CONTEXT)  \
    X(longjmp, JUMP)            \
    X(_longjmp, JUMP)           \
    X(siglongjmp, JUMP)         \
    X(__longjmp_chk, JUMP)      \
    X(setcontext, SET_CONTEXT)  \
    X(swapcontext, SWAP_CONTEXT)

#define INTERPOSED(X) INTERPOSED_FROM_UNWINDERS(X) INTERPOSED_FROM_LIBC(X)

#ifdef FTRACE_STATIC
#define INTERPOSED_NAME(name) __wrap_##name
#else
#define INTERPOSED_NAME(name) name
#endif

#ifndef __ASSEMBLER__
#define INTERPOSED_WHICH(name, kind) WHICH_##name,
enum interposed { INTERPOSED(INTERPOSED_WHICH) INTERPOSED_COUNT };
enum { INTERPOSED_FIRST_FROM_LIBC = WHICH_setjmp };
#endif

#endif
