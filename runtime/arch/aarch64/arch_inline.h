#ifndef FTRACE_ARCH_INLINE_H
#define FTRACE_ARCH_INLINE_H

#define ARCH_REHEARSAL_EVENTS 64

#ifndef __ASSEMBLER__
#include "arch_clock.h"
#include "hook_abi.h"

#ifdef __clang__
#define ARCH_LIGHT __attribute__((target("+nofp+nosimd")))
#else
#define ARCH_LIGHT __attribute__((target("general-regs-only")))
#endif
#define ARCH_SITE_SIZE 4
#define ARCH_ENTRY_WORDS 2
#define ARCH_SITE_PREFIXES 0
#define ARCH_HAS_TAPE 0
#define ARCH_ROW_LIMIT 1
#define ARCH_STUB_LIMIT 128
#define ARCH_STUB_REACH 0x7ff0000 /* of a `bl` */

/* The return from a signal makes an exclusive store fail, so a handler cannot come between it and
 * its load. Neither orders other accesses: only this thread writes there, and a word that leads to
 * other data is stored by log.c. */
static inline bool arch_swap_if(uint64_t *slot, uint64_t expected, uint64_t word)
{
    uint64_t seen;
    uint32_t has_failed;
    __asm__ volatile("1: ldxr %0, %2\n"
                     "cmp %0, %3\n"
                     "b.ne 2f\n"
                     "stxr %w1, %4, %2\n"
                     "cbnz %w1, 1b\n"
                     "2:"
                     : "=&r"(seen), "=&r"(has_failed), "+Q"(*slot)
                     : "r"(expected), "r"(word)
                     : "cc", "memory");
    return seen == expected;
}

static inline void arch_increment(uint64_t *counter)
{
    uint64_t count;
    uint32_t has_failed;
    __asm__ volatile("1: ldxr %0, %2\n"
                     "add %0, %0, 1\n"
                     "stxr %w1, %0, %2\n"
                     "cbnz %w1, 1b"
                     : "=&r"(count), "=&r"(has_failed), "+Q"(*counter));
}

#endif
#endif
