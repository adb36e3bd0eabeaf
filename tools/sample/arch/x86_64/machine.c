#include "sample/machine.h"

#include <Zydis/Zydis.h>

#include "runtime/hook_abi.h"

const struct machine machine = {
    .register_count = 17,
    .stack_pointer = 7,
    .frame_pointer = 6,
    .return_register = 16,
    .pushed_by_call = 8,
    .address_mask = UINT64_MAX,
    .perf_mask = 0xff01ff, /* ax, bx, cx, dx, si, di, bp, sp, ip, and r8 to r15 */
    .perf_order = {0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15},
    .stops_late = true,
    .site_bytes = FTRACE_X86_SITE_SIZE,
    .site_entry_bytes = 4,
};

struct instruction machine_decode(const uint8_t *code, size_t size, uint64_t address)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code, size, &decoded)))
        return (struct instruction){INSTRUCTION_TRAP, 1, 0};
    struct instruction instruction = {INSTRUCTION_PLAIN, decoded.length, 0};
    if (decoded.raw.imm[0].is_relative)
        instruction.target = address + decoded.length + decoded.raw.imm[0].value.u;
    if (decoded.meta.category == ZYDIS_CATEGORY_CALL)
        instruction.kind = INSTRUCTION_CALL;
    else if (decoded.meta.category == ZYDIS_CATEGORY_COND_BR)
        instruction.kind = INSTRUCTION_BRANCH;
    else if (decoded.meta.category == ZYDIS_CATEGORY_UNCOND_BR)
        instruction.kind = INSTRUCTION_JUMP;
    else if (decoded.meta.category == ZYDIS_CATEGORY_RET)
        instruction.kind = INSTRUCTION_RETURN;
    else if (decoded.mnemonic == ZYDIS_MNEMONIC_NOP)
        instruction.kind = INSTRUCTION_PADDING;
    else if (decoded.mnemonic == ZYDIS_MNEMONIC_UD2 || decoded.mnemonic == ZYDIS_MNEMONIC_INT3)
        instruction.kind = INSTRUCTION_TRAP;
    return instruction;
}

struct site_operand machine_site_operand(uint64_t entry, uint64_t site)
{
    (void)entry;
    return (struct site_operand){site + 1, site + FTRACE_X86_SITE_SIZE};
}

/* The C library's __restore_rt has a table. */
unsigned machine_signal_registers(const uint8_t *code, size_t size)
{
    (void)code, (void)size;
    return 0;
}
