/* The functions that the runtime stands in for, so that it sees what uninstrumented code does.
 * The shared runtime takes their names. The static one is linked with --wrap for each X(). */
#ifndef FTRACE_INTERPOSED_H
#define FTRACE_INTERPOSED_H

#define INTERPOSED_ALWAYS(X)     \
    X(__cxa_begin_catch, CATCH)  \
    X(_Unwind_SetIP, LANDING)    \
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

/* These are not wrapped, which would link them all into every static program. They come last, so
 * that the rest have the same numbers in both runtimes. */
#ifdef FTRACE_STATIC
#define INTERPOSED_IF_SHARED(L)
#else
#define INTERPOSED_IF_SHARED(L) \
    L(execv, EXEC)              \
    L(execl, EXEC)              \
    L(execvp, EXEC_P)           \
    L(execlp, EXEC_P)           \
    L(execve, EXEC_E)           \
    L(execvpe, EXEC_PE)         \
    L(execle, EXEC_LE)          \
    L(posix_spawn, SPAWN)       \
    L(posix_spawnp, SPAWN_P)    \
    L(system, SHELL)            \
    L(popen, SHELL)             \
    L(wait, WAIT)               \
    L(waitpid, WAIT)            \
    L(wait3, WAIT)              \
    L(wait4, WAIT)              \
    L(waitid, WAIT)             \
    L(_Unwind_Find_FDE, FIND_FRAME)
#endif

#define INTERPOSED(X) INTERPOSED_ALWAYS(X) INTERPOSED_IF_SHARED(X)

/* A library may have a function or a variable of its own with one of these two names. So they stand
 * in only for references that name libc's version, which the build defines as LIBC_VERSION. */
#ifdef FTRACE_STATIC
#define INTERPOSED_NAME(name) __wrap_##name
#define INTERPOSED_VERSIONS
#else
#define INTERPOSED_NAME(name) name
/* clang-format off */
#define INTERPOSED_VERSIONS \
    .symver wait, wait@LIBC_VERSION, remove; .symver system, system@LIBC_VERSION, remove
/* clang-format on */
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
    KIND_FIND_FRAME,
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
    KIND_WAIT,
};

#define INTERPOSED_WHICH(name, kind) WHICH_##name,
enum interposed { INTERPOSED(INTERPOSED_WHICH) INTERPOSED_COUNT };
#endif

#endif
