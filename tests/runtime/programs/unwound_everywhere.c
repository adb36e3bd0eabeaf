/* Steps through calls with the trap flag, and takes a backtrace at every instruction. Prints how
 * many were in generated code, and how many did not reach main(). */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>

#include "stepping.h"

static volatile long sink, in_stubs, lost;
static void *volatile main_goes_on;

static inline void inner(void)
{
    sink++;
}

static inline void middle(void)
{
    inner();
}

static __attribute__((noinline)) void target(void)
{
    middle();
    middle();
}

__attribute__((no_instrument_function)) static void on_trap(int number, siginfo_t *info,
                                                            void *context)
{
    (void)number;
    (void)info;
    void *frames[32], *here = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    int depth = backtrace(frames, 32);
    while (depth && frames[depth - 1] != main_goes_on)
        depth--;
    in_stubs += !dladdr(here, &(Dl_info){0});
    lost += !depth;
    is_last_step(context);
}

/* The frame pointer hides from the unwinder what start_stepping() does to the stack. */
static __attribute__((noinline)) void step_through(void)
{
    sink = (long)__builtin_frame_address(0);
    main_goes_on = __builtin_return_address(0);
    target();
    start_stepping(1 << 30);
    target();
    steps_left = 0;
    await_last_step();
}

int main(void)
{
    backtrace(&(void *){0}, 1); /* which loads the unwinder */
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, 0);
    for (int i = 0; i < 5; i++)
        step_through();
    printf("%ld %ld\n", in_stubs, lost);
    return 0;
}
