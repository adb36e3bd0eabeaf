/* Counting in line on x86-64 Linux, where the base is that of the GS segment. */
#include <asm/prctl.h>
#include <string.h>

#include "in_line.h"
#include "stand_ins.h"

bool in_line_is_possible(void)
{
    uintptr_t base = 1;
    LINUX_CALL(arch_prctl, ARCH_GET_GS, &base);
    return !base && os_is_alone() && !linux_has_sanitizer() && stand_ins_are_in_place;
}

bool in_line_set_base(const void *base)
{
    return LINUX_CALL(arch_prctl, ARCH_SET_GS, base) == 0;
}

/* `syscall`, shortly after a `mov` to %eax of a number that stand_ins_must_hear_of(). */
static bool is_raw_call(const uint8_t *start, const uint8_t *at)
{
    enum { REACH = 48, MOVE_TO_EAX = 0xb8 };
    for (const uint8_t *move = at - start > REACH ? at - REACH : start; move + 5 <= at; move++) {
        uint32_t number;
        memcpy(&number, move + 1, sizeof number);
        if (*move == MOVE_TO_EAX && stand_ins_must_hear_of(number))
            return true;
    }
    return false;
}

/* Bytes that only look like these instructions cost speed, and no more. */
bool in_line_suits(const struct code_range *code)
{
    const uint8_t *start = (const uint8_t *)code->start, *end = (const uint8_t *)code->end;
    for (const uint8_t *at = start + 3; (at = memchr(at, 0x05, (size_t)(end - at))); at++)
        if (at[-1] == 0x0f && is_raw_call(start, at - 1))
            return false;
    /* wrgsbase: f3, perhaps a REX prefix, 0f ae, and /3 with a register. */
    for (const uint8_t *at = start + 3; (at = memchr(at, 0xae, (size_t)(end - at))); at++)
        if (at[-1] == 0x0f && at + 1 < end && (at[1] & 0xf8) == 0xd8 &&
            (at[-2] == 0xf3 || at[-3] == 0xf3))
            return false;
    return true;
}
