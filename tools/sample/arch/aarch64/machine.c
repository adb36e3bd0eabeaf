#include "sample/machine.h"

#include <signal.h>
#include <string.h>
#include <sys/ucontext.h>

const struct machine machine = {
    .register_count = 32,
    .stack_pointer = 31,
    .frame_pointer = 29,
    .return_register = 30,
    .address_mask = 0xffffffffffff,
    .perf_mask = 0xffffffff,
    .perf_order = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                   16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
    .site_bytes = 4,
    .site_entry_bytes = 8,
};

struct instruction machine_decode(const uint8_t *code, size_t size, uint64_t address)
{
    /* A target is a signed count of words, in `bits` bits from bit `low`. */
    static const struct {
        uint32_t mask, value;
        unsigned kind, low, bits;
    } forms[] = {
        {0xfc000000, 0x14000000, INSTRUCTION_JUMP, 0, 26},   /* b */
        {0xfc000000, 0x94000000, INSTRUCTION_CALL, 0, 26},   /* bl */
        {0xff000000, 0x54000000, INSTRUCTION_BRANCH, 5, 19}, /* b.cond */
        {0x7e000000, 0x34000000, INSTRUCTION_BRANCH, 5, 19}, /* cbz, cbnz */
        {0x7e000000, 0x36000000, INSTRUCTION_BRANCH, 5, 14}, /* tbz, tbnz */
        {0xfeff0000, 0xd61f0000, INSTRUCTION_JUMP, 0, 0},    /* br */
        {0xfeff0000, 0xd63f0000, INSTRUCTION_CALL, 0, 0},    /* blr */
        {0xffff0000, 0xd65f0000, INSTRUCTION_RETURN, 0, 0},  /* ret */
        {0xffe00000, 0xd4200000, INSTRUCTION_TRAP, 0, 0},    /* brk */
        {0xffffffff, 0xd503201f, INSTRUCTION_PADDING, 0, 0}, /* nop */
        {0, 0, INSTRUCTION_PLAIN, 0, 0},
    };
    uint32_t word;
    if (size < sizeof word)
        return (struct instruction){INSTRUCTION_TRAP, (unsigned)size, 0};
    memcpy(&word, code, sizeof word);
    size_t form = 0;
    while ((word & forms[form].mask) != forms[form].value)
        form++;
    struct instruction instruction = {forms[form].kind, sizeof word, 0};
    unsigned spare = 32 - forms[form].bits;
    if (forms[form].bits)
        instruction.target =
            address + (uint64_t)((int32_t)(word >> forms[form].low << spare) >> spare) * 4;
    return instruction;
}

struct site_operand machine_site_operand(uint64_t entry, uint64_t site)
{
    (void)site;
    return (struct site_operand){entry + 4, entry + 4};
}

unsigned machine_signal_registers(const uint8_t *code, size_t size)
{
    /* The vdso's: a nop before the return address, then `mov x8, #__NR_rt_sigreturn; svc #0`. */
    static const uint8_t sigreturn[] = {0xd5, 0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};
    if (size < sizeof sigreturn || memcmp(code, sigreturn, sizeof sigreturn) != 0)
        return 0;
    return sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs);
}
