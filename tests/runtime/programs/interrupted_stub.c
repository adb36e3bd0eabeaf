/* A handler interrupts a run of sites at its first instruction, then at its second, and so on, and
 * does not simply return. With "jump" it leaves by siglongjmp. With "fork" it returns in a child
 * too, but only once the parent has been through all its tapes. Prints the calls of `steady`. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stepping.h"

#define UNTRACED __attribute__((no_instrument_function))

enum { STEPS = 40, LAP = 400000 };

static volatile long steadies, work;
static volatile int jumps, child, gate[2];
static sigjmp_buf landing;

static __attribute__((noinline)) void steady(void)
{
    steadies++;
}

static inline __attribute__((always_inline)) void inner(void)
{
    work++;
}

static __attribute__((noinline)) void outer(void)
{
    inner();
}

UNTRACED static void on_trap(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    if (!is_last_step(context))
        return;
    if (jumps)
        siglongjmp(landing, 1);
    child = fork();
    if (!child && read(gate[0], &(char){0}, 1) != 1)
        _exit(1);
}

UNTRACED static __attribute__((noinline)) void try_at(long step)
{
    steady();
    start_stepping(step);
    outer();
    await_last_step();
}

int main(int argc, char **argv)
{
    jumps = argc > 1 && strcmp(argv[1], "jump") == 0;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, 0);
    if (pipe((int *)gate))
        return 1;
    for (volatile long step = 0; step < STEPS; step++) {
        if (!sigsetjmp(landing, 1))
            try_at(step);
        if (!jumps && !child)
            _exit(0);
        for (long i = 0; i < (jumps ? LAP / 100 : LAP); i++)
            steady();
        if (!jumps && (write(gate[1], "", 1) != 1 || wait(NULL) != child))
            return 1;
    }
    printf("%ld\n", steadies);
    return 0;
}
