/* Stops a thread at a chosen instruction, by way of the trap flag. */
#ifndef STEPPING_H
#define STEPPING_H

#include <ucontext.h>

#define STEPPING static inline __attribute__((always_inline, no_instrument_function))

enum { TRAP_FLAG = 0x100 };

static volatile long steps_left;

STEPPING void start_stepping(long steps)
{
    steps_left = steps;
    __asm__ volatile("lea -128(%%rsp), %%rsp; pushf; orl %0, (%%rsp); popf; lea 128(%%rsp), %%rsp"
                     :
                     : "i"(TRAP_FLAG)
                     : "memory");
}

/* For the handler of SIGTRAP: true at the last step, after which there are no more. */
STEPPING int is_last_step(void *context)
{
    if (steps_left-- > 0)
        return 0;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    return 1;
}

STEPPING void await_last_step(void)
{
    while (steps_left >= 0)
        continue;
}

#endif
