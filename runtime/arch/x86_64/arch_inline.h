#ifndef FTRACE_ARCH_INLINE_H
#define FTRACE_ARCH_INLINE_H

#define ARCH_REHEARSAL_EVENTS 64

#ifndef __ASSEMBLER__
#include "arch_clock.h"
#include "hook_abi.h"

#define ARCH_LIGHT __attribute__((target("general-regs-only")))
#define ARCH_SITE_SIZE FTRACE_X86_SITE_SIZE
#define ARCH_SITE_PREFIXES FTRACE_X86_PREFIXES
#define ARCH_HAS_TAPE 1
#define ARCH_ROW_LIMIT 8
#define ARCH_STUB_LIMIT 320
#define ARCH_STUB_REACH 0x7fff0000

/* One instruction each, and no lock: only this thread writes there. */
static inline bool arch_swap_if(uint64_t *slot, uint64_t expected, uint64_t word)
{
    bool was_swapped;
    __asm__ volatile("cmpxchg %3, %1"
                     : "=@ccz"(was_swapped), "+m"(*slot), "+a"(expected)
                     : "r"(word)
                     : "memory");
    return was_swapped;
}

static inline void arch_increment(uint64_t *counter)
{
    __asm__ volatile("incq %0" : "+m"(*counter) : : "cc");
}

#endif
#endif
