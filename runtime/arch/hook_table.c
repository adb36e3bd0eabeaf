#include "arch/hook_table.h"

hook hook_cycles_enter, hook_cycles_exit, hook_sampled_enter, hook_sampled_exit, hook_slow;

hook *const hook_table[STUB_SLOW + 1][2] = {
    [STUB_CYCLES] = {hook_cycles_exit, hook_cycles_enter},
#if ARCH_HAS_TAPE
    [STUB_SAMPLED] = {hook_slow, hook_slow},
#else
    [STUB_SAMPLED] = {hook_sampled_exit, hook_sampled_enter},
#endif
    [STUB_COUNT] = {hook_slow, hook_slow},
    [STUB_SLOW] = {hook_slow, hook_slow},
};
