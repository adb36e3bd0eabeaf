#include <string.h>

#include "arch.h"
#include "libcalls/instruction.h"

struct move arch_move(uintptr_t instruction, uint32_t size, intptr_t distance)
{
    uint32_t word = *(const uint32_t *)instruction;
    uint32_t pages = (word >> 5 & 0x7ffff) << 2 | (word >> 29 & 3);
    pages += (uint32_t)(distance / 0x1000);
    return (struct move){
        instruction, (word & 0x9f00001f) | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5, size};
}

static uint32_t register_of(uintptr_t call)
{
    return *(const uint32_t *)call >> 5 & 31;
}

struct window arch_detour_window(uintptr_t call, bool is_alone)
{
    (void)is_alone;
    if (register_of(call) == 30) /* which a `bl` would write over */
        return (struct window){0};
    return (struct window){call > ARCH_STUB_REACH ? call - ARCH_STUB_REACH : 0,
                           call + ARCH_STUB_REACH, 0};
}

struct move arch_divert(uintptr_t call, uintptr_t detour, uintptr_t function, uintptr_t wrapper,
                        uint64_t *code)
{
    enum { FUNCTION = 4, WRAPPER };
    uint32_t target = register_of(call), scratch = target == 16 ? 17 : 16;
    const uint32_t instructions[] = {
        0x58000000 | 2 * FUNCTION << 5 | scratch,      /* ldr scratch, function */
        0xeb00001f | scratch << 16 | target << 5,      /* cmp target, scratch */
        0x58000000 | (2 * WRAPPER - 2) << 5 | scratch, /* ldr scratch, wrapper */
        0x9a800000 | target << 16 | scratch << 5 | 16, /* csel x16, scratch, target, eq */
        0xd61f0200,                                    /* br x16 */
    };
    memcpy(code, instructions, sizeof instructions);
    code[FUNCTION] = function;
    code[WRAPPER] = wrapper;
    uint32_t branch = *(const uint32_t *)call >> 21 & 1 ? 0x94000000 : 0x14000000; /* bl or b */
    return (struct move){call, branch | ((uint32_t)((detour - call) / 4) & 0x3ffffff), 4};
}
