/* The functions that the runtime stands in for, so that it sees what uninstrumented code does.
 * The shared runtime takes their names. The static one is linked with --wrap for each X(). */
#ifndef FTRACE_INTERPOSED_H
#define FTRACE_INTERPOSED_H

/* A process may have several unwinders and C++ runtimes, and has one libc. */
#define INTERPOSED_FROM_UNWINDERS(X) \
    X(__cxa_begin_catch, CATCH)      \
    X(_Unwind_SetIP, LANDING)

#define INTERPOSED_FROM_LIBC(X)  \
    X(setjmp, SAVE)              \
    X(_setjmp, SAVE)             \
    X(__sigsetjmp, SAVE)         \
    X(getcontext, GET_CONTEXT)   \
    X(longjmp, JUMP)             \
    X(_longjmp, JUMP)            \
    X(siglongjmp, JUMP)          \
    X(__longjmp_chk, JUMP)       \
    X(setcontext, SET_CONTEXT)   \
    X(swapcontext, SWAP_CONTEXT) \
    X(mlockall, LOCK)

/* These are not wrapped, which would link them all into every static program. */
#ifdef FTRACE_STATIC
#define INTERPOSED_LAUNCHES(L)
#else
#define INTERPOSED_LAUNCHES(L) \
    L(execv, EXEC)             \
    L(execl, EXEC)             \
    L(execvp, EXEC_P)          \
    L(execlp, EXEC_P)          \
    L(execve, EXEC_E)          \
    L(execvpe, EXEC_PE)        \
    L(execle, EXEC_LE)         \
    L(posix_spawn, SPAWN)      \
    L(posix_spawnp, SPAWN_P)   \
    L(system, SHELL)           \
    L(popen, SHELL)
#endif

#define INTERPOSED(X) INTERPOSED_FROM_UNWINDERS(X) INTERPOSED_FROM_LIBC(X) INTERPOSED_LAUNCHES(X)

#ifdef FTRACE_STATIC
#define INTERPOSED_NAME(name) __wrap_##name
#else
#define INTERPOSED_NAME(name) name
#endif

#ifndef __ASSEMBLER__
enum interposed_kind {
    KIND_SAVE,
    KIND_JUMP,
    KIND_GET_CONTEXT,
    KIND_SET_CONTEXT,
    KIND_SWAP_CONTEXT,
    KIND_CATCH,
    KIND_LANDING,
    KIND_LOCK,
    /* As in libc's names: P searches PATH, E takes an environment, and L a list before that. */
    KIND_EXEC,
    KIND_EXEC_P,
    KIND_EXEC_E,
    KIND_EXEC_PE,
    KIND_EXEC_LE,
    KIND_SPAWN,
    KIND_SPAWN_P,
    KIND_SHELL,
};

#define INTERPOSED_WHICH(name, kind) WHICH_##name,
enum interposed { INTERPOSED(INTERPOSED_WHICH) INTERPOSED_COUNT };
enum { INTERPOSED_FIRST_FROM_LIBC = WHICH_setjmp };
#endif

#endif
