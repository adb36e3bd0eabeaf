/* A call through a register has two or three bytes, and a jump needs five. So the jump borrows the
 * bytes that follow as the high part of its operand, and the detour is put where that leads. */
#include "assembler.h"
#include "libcalls/instruction.h"
#include "os.h"

enum { JUMP = 0xe9, JUMP_SIZE = 5, BREAKPOINT = 0xcc };

/* The instructions that are moved end in their displacement, of which only the top byte changes. */
struct move arch_move(uintptr_t instruction, uint32_t size, intptr_t distance)
{
    uintptr_t top = instruction + size - 1;
    return (struct move){top, (uint8_t)(*(const uint8_t *)top + distance / MOVE_STEP), 1};
}

static struct instruction decode(uintptr_t address)
{
    return arch_decode((const uint8_t *)address, address);
}

/* A site, a breakpoint, or another such call. */
static bool may_change(uintptr_t address)
{
    struct instruction it = decode(address);
    uint8_t first = *(const uint8_t *)address;
    return first == FTRACE_X86_SITE_OFF || first == FTRACE_X86_PREFIX || first == BREAKPOINT ||
           (it.source && it.operation >= OPERATION_JUMP);
}

struct window arch_detour_window(uintptr_t call, bool is_alone)
{
    uint32_t size = decode(call).size, operand;
    if (size >= JUMP_SIZE || (!is_alone && call % 8 + size > 8) || !linux_may_change_return())
        return (struct window){0};
    for (uintptr_t at = call + size; at < call + JUMP_SIZE; at += decode(at).size)
        if (may_change(at))
            return (struct window){0};
    memcpy(&operand, (const void *)(call + 1), sizeof operand);
    uint32_t free_bits = (1u << 8 * (size - 1)) - 1;
    intptr_t low = (intptr_t)call + JUMP_SIZE + (int32_t)(operand & ~free_bits);
    return low > 0 ? (struct window){(uintptr_t)low, (uintptr_t)low + free_bits, JUMP_SIZE}
                   : (struct window){0};
}

struct move arch_divert(uintptr_t call, uintptr_t detour, uintptr_t function, uintptr_t wrapper,
                        uint64_t *code)
{
    enum { RETURN_ADDRESS = 5, FUNCTION, WRAPPER };
    struct instruction it = decode(call);
    unsigned number = (unsigned)__builtin_ctz(it.source), low = number % 8;
    struct assembler assembler = {(uint8_t *)code, detour, 0}, *out = &assembler;
    code[RETURN_ADDRESS] = call + it.size;
    code[FUNCTION] = function;
    code[WRAPPER] = wrapper;
    if (it.operation == OPERATION_CALL)
        aim(out, EMIT_JUMP(out, "\xff\x35"), detour + sizeof *code * RETURN_ADDRESS); /* push */
    emit_operand(out, 0x053b48 | number / 8 << 2 | low << 19, 3);                     /* cmp */
    aim(out, EMIT_JUMP(out, ""), detour + sizeof *code * FUNCTION);
    EMIT(out, "\x75\x06");                                                 /* jne */
    aim(out, EMIT_JUMP(out, "\xff\x25"), detour + sizeof *code * WRAPPER); /* jmp *wrapper */
    emit_operand(out, 0xe0ff40 | number / 8 | low << 16, 3);               /* jmp *register */
    return (struct move){call, JUMP | (uint32_t)(detour - call - JUMP_SIZE) << 8, it.size};
}
