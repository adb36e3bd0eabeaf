#include "arch/stub_exit.h"

#include <stddef.h>
#include <string.h>

#include "hook_abi.h"

/* Of a ModRM byte and all that it brings with it. */
static size_t operand_size(const uint8_t *operand)
{
    unsigned mode = *operand >> 6, base = *operand & 7;
    bool has_index = mode != 3 && base == 4;
    if (has_index)
        base = operand[1] & 7;
    return 1 + has_index + (mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
}

/* From the opcode, of an instruction after which the next runs, or may; 0 if it is not known. Both
 * ways from a branch leave the stack alike. */
static size_t instruction_size(const uint8_t *at)
{
    switch (*at) {
    case 0x50: /* push %rax */
    case 0x58: /* pop %rax */
        return 1;
    case 0x68: /* push $word */
    case 0xe8: /* call */
    case FTRACE_X86_SITE_OFF:
        return 5;
    case 0x0f:
        return at[1] >> 4 == 8 ? 6 : at[1] == 0x0d ? 2 + operand_size(at + 2) : 0;
    case 0x03: /* add */
    case 0x3b: /* cmp */
    case 0x85: /* test */
    case 0x89: /* mov */
    case 0x8b:
    case 0xff: /* inc */
        return 1 + operand_size(at + 1);
    case 0x83: /* add $byte */
        return 2 + operand_size(at + 1);
    case 0xc7: /* mov $word */
        return 5 + operand_size(at + 1);
    default:
        return 0;
    }
}

bool arch_find_stub_exit(uintptr_t address, struct stub_exit *exit)
{
    const uint8_t *at = (const uint8_t *)address;
    /* A stub's calls are followed by a jump, and no instruction of a stub's is one byte before that
     * but the `pop` that ends a row. */
    if (*at != 0x58 && at[1] == 0xe9 && at[-4] == 0xe8)
        at++;
    *exit = (struct stub_exit){0};
    for (size_t size = 1; size; at += size = instruction_size(at)) {
        while (*at == 0x64 || *at == 0x48) /* %fs:, and 64 bits */
            at++;
        if (*at == 0xe9) {
            int32_t offset;
            memcpy(&offset, at + 1, sizeof offset);
            exit->target = (uintptr_t)at + 5 + (uintptr_t)(intptr_t)offset;
            return true;
        }
        /* A hook takes the word off too. */
        bool is_to_hook = at[0] == 0xff && at[1] == 0x25;
        exit->popped += is_to_hook ? 16 : *at == 0xc3 || *at == 0x58 ? 8 : 0;
        exit->popped -= *at == 0x50 || *at == 0x68 ? 8 : 0;
        if (is_to_hook || *at == 0xc3)
            return true;
    }
    return false;
}
