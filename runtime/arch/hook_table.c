#include "arch/hook_table.h"

hook hook_cycles_enter, hook_cycles_exit, hook_sampled_enter, hook_sampled_exit, hook_slow;
void rehearse_hooks(hook *enter, hook *exit);
void rehearse_tape(void);

hook *const hook_table[STUB_SLOW + 1][2] = {
    [STUB_CYCLES] = {hook_cycles_exit, hook_cycles_enter},
    [STUB_SAMPLED] = {hook_sampled_exit, hook_sampled_enter},
    [STUB_COUNT] = {hook_slow, hook_slow},
    [STUB_SLOW] = {hook_slow, hook_slow},
};

hook *guest_hook = hook_slow;

void arch_set_guest_hooks(enum stub stub)
{
    guest_hook = hook_table[stub][false];
}

void arch_rehearse(enum stub stub)
{
    if (ARCH_HAS_TAPE && stub == STUB_SAMPLED)
        rehearse_tape();
    else
        rehearse_hooks(hook_table[stub][true], hook_table[stub][false]);
}
