/* Finds how much register state state.S must save. */
#include "arch.h"

enum {
    STATE_LEAF = 0xd,
    /* x87, SSE, AVX, the three parts of AVX-512, and APX's further registers: all that libc may
     * touch, and that a site's caller may have live. */
    STATE_WANTED = 0xe7 | 1 << 19,
    LEGACY_AREA_AND_HEADER = 512 + 64,
};

uint64_t saved_state_size = LEGACY_AREA_AND_HEADER;
uint32_t saved_state_mask; /* 0 where there is no xsave */

void arch_init(void)
{
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    saved_state_mask = a & STATE_WANTED;
    for (unsigned part = 2; saved_state_mask >> part; part++) {
        if (!(saved_state_mask >> part & 1))
            continue;
        __cpuid_count(STATE_LEAF, part, a, b, c, d);
        if (a + b > saved_state_size)
            saved_state_size = a + b;
    }
}
