/* The functions that the runtime stands in for, so that it sees jumps made by uninstrumented code.
 * The shared runtime takes their names. The static one is linked with --wrap for each. */
#ifndef FTRACE_INTERPOSED_H
#define FTRACE_INTERPOSED_H

#define INTERPOSED(X)            \
    X(setjmp, SAVE)              \
    X(_setjmp, SAVE)             \
    X(__sigsetjmp, SAVE)         \
    X(getcontext, SAVE)          \
    X(longjmp, JUMP)             \
    X(_longjmp, JUMP)            \
    X(siglongjmp, JUMP)          \
    X(__longjmp_chk, JUMP)       \
    X(setcontext, SET_CONTEXT)   \
    X(swapcontext, SWAP_CONTEXT) \
    X(__cxa_begin_catch, CATCH)

#ifdef FTRACE_STATIC
#define INTERPOSED_NAME(name) __wrap_##name
#else
#define INTERPOSED_NAME(name) name
#endif

#endif
