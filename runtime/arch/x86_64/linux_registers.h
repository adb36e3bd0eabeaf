#ifndef FTRACE_LINUX_REGISTERS_H
#define FTRACE_LINUX_REGISTERS_H

#include "attach_layout.h"

#define LINUX_ADDRESS_BITS 47

/* Of a word that may be a return address. */
static inline uint64_t linux_strip_signature(uint64_t word)
{
    return word;
}

/* All that an unwinder needs to leave the function that this is in. */
static inline __attribute__((always_inline)) void linux_save_registers(struct blob_stack *to)
{
    __asm__ volatile("mov %%rbx, 3 * 8(%2)\n"
                     "mov %%rbp, 6 * 8(%2)\n"
                     "mov %%rsp, 7 * 8(%2)\n"
                     "mov %%r12, 12 * 8(%2)\n"
                     "mov %%r13, 13 * 8(%2)\n"
                     "mov %%r14, 14 * 8(%2)\n"
                     "mov %%r15, 15 * 8(%2)\n"
                     "lea -7(%%rip), %0"
                     : "=a"(to->pc), "+m"(to->registers)
                     : "r"(to->registers));
}

#endif
