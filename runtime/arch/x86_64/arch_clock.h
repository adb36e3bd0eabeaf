/* The time-stamp counter. The recorder reads it through this file too. */
#ifndef FTRACE_ARCH_CLOCK_H
#define FTRACE_ARCH_CLOCK_H

#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>

#define ARCH_NAME "x86_64"

/* Leaves a core to its other hardware thread for a moment. */
static inline void arch_relax(void)
{
    __asm__ volatile("pause");
}

static inline uint64_t arch_ticks(void)
{
    uint32_t low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    return (uint64_t)high << 32 | low;
}

/* True if it runs at one rate in every power state. */
static inline bool arch_clock_is_steady(void)
{
    enum { POWER_LEAF = 0x80000007, INVARIANT_TSC = 1 << 8 };
    unsigned a, b, c, d;
    return __get_cpuid(POWER_LEAF, &a, &b, &c, &d) && (d & INVARIANT_TSC);
}

/* 26 to 65 microseconds, from 5 GHz down to 2. */
static inline uint64_t arch_gap_ticks(void)
{
    return 1 << 17;
}

/* The least time that two readings can tell apart. */
static inline uint64_t arch_clock_resolution(void)
{
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < 256; i++) {
        uint64_t first = arch_ticks(), step = arch_ticks() - first;
        /* Some processors add one to tell two readings within a step apart. */
        least = step > 1 && step < least ? step : least;
    }
    return least == UINT64_MAX ? 1 : least;
}

#endif
