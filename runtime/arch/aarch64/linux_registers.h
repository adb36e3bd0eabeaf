#ifndef FTRACE_LINUX_REGISTERS_H
#define FTRACE_LINUX_REGISTERS_H

#include "attach_layout.h"

#define LINUX_ADDRESS_BITS 48

/* Of a word that may be a return address. */
static inline uint64_t linux_strip_signature(uint64_t word)
{
    return word & ~((uint64_t)0x7f << LINUX_ADDRESS_BITS);
}

/* All that an unwinder needs to leave the function that this is in. */
static inline __attribute__((always_inline)) void linux_save_registers(struct blob_stack *to)
{
    __asm__ volatile("stp x19, x20, [%1, #19 * 8]\n"
                     "stp x21, x22, [%1, #21 * 8]\n"
                     "stp x23, x24, [%1, #23 * 8]\n"
                     "stp x25, x26, [%1, #25 * 8]\n"
                     "stp x27, x28, [%1, #27 * 8]\n"
                     "stp x29, x30, [%1, #29 * 8]\n"
                     "mov %0, sp\n"
                     "str %0, [%1, #31 * 8]\n"
                     "adr %0, ."
                     : "=&r"(to->pc)
                     : "r"(to->registers)
                     : "memory");
}

#endif
