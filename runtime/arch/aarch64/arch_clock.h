/* The generic timer's virtual count. The recorder reads it through this file too. */
#ifndef FTRACE_ARCH_CLOCK_H
#define FTRACE_ARCH_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define ARCH_NAME "aarch64"

/* Leaves a core to its other hardware thread for a moment. */
static inline void arch_relax(void)
{
    __asm__ volatile("yield");
}

/* Without the barrier, the processor may read the count ahead of the code before it. */
static inline uint64_t arch_ticks(void)
{
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

/* The architecture requires it. */
static inline bool arch_clock_is_steady(void)
{
    return true;
}

/* 50 microseconds. Firmware sets the frequency, and may not have: nothing else relies on it. */
static inline uint64_t arch_gap_ticks(void)
{
    enum { GAPS_IN_A_SECOND = 20000, LEAST = 256, MOST = 1 << 17 };
    uint64_t frequency;
    __asm__("mrs %0, cntfrq_el0" : "=r"(frequency));
    uint64_t gap = frequency / GAPS_IN_A_SECOND;
    return gap < LEAST ? LEAST : gap > MOST ? MOST : gap;
}

/* The least time that two readings can tell apart. The count may rise in steps of more than one,
 * and stand still for many readings. */
static inline uint64_t arch_clock_resolution(void)
{
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < 32; i++) {
        uint64_t first = arch_ticks(), step;
        do
            step = arch_ticks() - first;
        while (!step);
        least = step < least ? step : least;
    }
    return least;
}

#endif
