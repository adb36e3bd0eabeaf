#include "sample/machine.h"

#include "sample/windows/branch_site.h"
#include "sample/windows/encoding.h"

/* Registers go by the processor's numbers, as in Windows' unwind tables and in its CONTEXT. */
const struct machine machine = {
    .register_count = ENCODED_RIP + 1,
    .stack_pointer = ENCODED_RSP,
    .frame_pointer = ENCODED_RBP,
    .return_register = ENCODED_RIP,
    .pushed_by_call = 8,
    .address_mask = UINT64_MAX,
    .stops_late = true,
    .site_bytes = BRANCH_SITE_BYTES,
};

/* A site counts as one instruction, so that no path leads around it. */
struct instruction machine_decode(const uint8_t *code, size_t size, uint64_t address)
{
    return is_branch_site(code, size)
               ? (struct instruction){INSTRUCTION_PLAIN, BRANCH_SITE_BYTES, 0}
               : encoding_read(code, size, address).instruction;
}

unsigned machine_signal_registers(const uint8_t *code, size_t size)
{
    (void)code, (void)size;
    return 0;
}
