/* A new thread or process starts with its parent's base. pthread_create() and fork() give it its
 * own before it runs any of the program. Every other way of making one, and any use that the
 * program has for the base, ends counting in line first: sites go back to their stubs. */
#ifndef FTRACE_STAND_INS_H
#define FTRACE_STAND_INS_H

/* glibc calls the first two for each thread that it makes, also for a timer or for thrd_create().
 */
#define IN_LINE_STAND_INS(X) \
    X(_dl_allocate_tls)      \
    X(_dl_allocate_tls_init) \
    X(syscall)               \
    X(clone)                 \
    X(__clone)               \
    X(_Fork)                 \
    X(arch_prctl)

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <sys/syscall.h>

/* The program's calls of those functions come here, and not straight to libc. */
extern bool stand_ins_are_in_place;

static inline bool stand_ins_must_hear_of(long number)
{
    return number == SYS_fork || number == SYS_clone || number == SYS_clone3 ||
           number == SYS_arch_prctl;
}

/* For jump.S. Returns the function that was stood in for. */
void *stand_in_called(unsigned which, const long *arguments);

#endif
#endif
