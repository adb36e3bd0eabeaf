/* The machine code of sites and stubs. */
#include <string.h>

#include "arch.h"
#include "arch/hook_table.h"
#include "os.h"
#include "thread.h"

struct assembler {
    uint8_t *code;
    size_t size;
};

static void emit(struct assembler *assembler, uint32_t instruction)
{
    memcpy(assembler->code + assembler->size, &instruction, sizeof instruction);
    assembler->size += sizeof instruction;
}

/* The low `bits` of `value`, placed in an instruction. */
static uint32_t field(uint64_t value, int bits, int shift)
{
    return (uint32_t)low_bits(value, bits) << shift;
}

static void emit_set_w16(struct assembler *assembler, uint32_t value)
{
    emit(assembler, 0x52800010 | field(value, 16, 5)); /* movz w16, low */
    if (value >> 16)
        emit(assembler, 0x72a00010 | field(value >> 16, 16, 5)); /* movk w16, high, lsl 16 */
}

/* ldr x17, [x17, offset] */
static void emit_follow_x17(struct assembler *assembler, uintptr_t offset)
{
    emit(assembler, 0xf9400231 | field(offset / 8, 12, 10));
}

size_t arch_write_stub_prologue(uint8_t *code, uintptr_t address)
{
    (void)address;
    memcpy(code, hook_table, sizeof hook_table);
    return sizeof hook_table;
}

/* Returns to the site if the thread has its page of counters, and falls through if not. */
static void emit_count(struct assembler *assembler, uint32_t function)
{
    _Static_assert(THREAD_FAST_COUNTERS / 8 + COUNTER_PAGES <= 1 << 12, "the reach of an ldr");
    emit(assembler, 0xd53bd051); /* mrs x17, tpidr_el0 */
    emit_set_w16(assembler, (uint32_t)os_thread_offset(&this_thread));
    emit(assembler, 0xf870ca31); /* ldr x17, [x17, w16, sxtw] */
    emit_follow_x17(assembler, THREAD_FAST_COUNTERS + 8 * (function >> COUNTER_PAGE_SHIFT));
    emit(assembler, 0xb4000151); /* cbz x17, past the ret */
    emit_set_w16(assembler, function % COUNTER_PAGE_SIZE);
    emit(assembler, 0x8b100e31); /* add x17, x17, x16, lsl 3 */
    emit(assembler, 0xf81f0fe0); /* str x0, [sp, -16]! */
    emit(assembler, 0xc85f7e30); /* 1: ldxr x16, [x17] */
    emit(assembler, 0x91000610); /* add x16, x16, 1 */
    emit(assembler, 0xc8007e30); /* stxr w0, x16, [x17] */
    emit(assembler, 0x35ffffa0); /* cbnz w0, 1b */
    emit(assembler, 0xf84107e0); /* ldr x0, [sp], 16 */
    emit(assembler, 0xd65f03c0); /* ret */
}

size_t arch_write_stub(uint8_t *code, uintptr_t address, uintptr_t prologue,
                       const struct stub_request *request)
{
    enum stub stub = request->stub;
    uint32_t word = request->words[0];
    struct assembler assembler = {code, 0};
    if (stub == STUB_COUNT)
        emit_count(&assembler, word >> EVENT_FUNCTION_SHIFT);
    emit_set_w16(&assembler, word);
    uintptr_t entry = prologue + sizeof(hook *) * (2 * stub + ((word & 3) == EVENT_ENTER));
    uintptr_t pages = (entry >> 12) - ((address + assembler.size) >> 12);
    emit(&assembler, 0x90000011 | field(pages, 2, 29) | field(pages >> 2, 19, 5)); /* adrp x17 */
    emit_follow_x17(&assembler, low_bits(entry, 12));
    emit(&assembler, 0xd61f0220); /* br x17 */
    return assembler.size;
}

bool arch_site_has_breakpoint(uintptr_t site)
{
    return (*(const uint32_t *)site & 0xffe0001f) == 0xd4200000; /* brk */
}

uintptr_t arch_site_target(uintptr_t site, const ftrace_offset *entry)
{
    if (site % ARCH_SITE_SIZE ||
        (*(const uint32_t *)site != FTRACE_AARCH64_SITE_OFF && !arch_site_has_breakpoint(site)))
        return 0;
    return (uintptr_t)&entry[1] + (uintptr_t)(intptr_t)entry[1];
}

size_t arch_write_gate(uint8_t *code)
{
    struct assembler assembler = {code, 0};
    emit(&assembler, FTRACE_AARCH64_SITE_OFF);
    return assembler.size;
}

size_t arch_stub_limit(enum stub stub)
{
    return stub == STUB_COUNT ? 96 : 32;
}

/* `nop`, `b` and `bl` are among the few instructions that may replace each other as they are run.
 */
static uint32_t instruction_for(const struct site_goal *goal)
{
    uint32_t branch = goal->state == SITE_CALL ? 0x94000000 : 0x14000000;
    return goal->state == SITE_OFF ? FTRACE_AARCH64_SITE_OFF
                                   : branch | field((goal->stub - goal->address) / 4, 26, 0);
}

struct site_patch arch_next_patch(const struct site_goal *goal)
{
    uint32_t wanted = instruction_for(goal);
    struct site_patch patch = {.address = goal->address, .is_last = true};
    if (*(const uint32_t *)goal->address != wanted && !arch_site_has_breakpoint(goal->address))
        patch.size = sizeof wanted;
    memcpy(patch.bytes, &wanted, sizeof wanted);
    return patch;
}

struct poke arch_poke(const struct site_goal *goal)
{
    struct poke poke = {
        .address = goal->address, .size = ARCH_SITE_SIZE, .write_size = ARCH_SITE_SIZE};
    memcpy(poke.off, &(uint32_t){FTRACE_AARCH64_SITE_OFF}, ARCH_SITE_SIZE);
    memcpy(poke.on, &(uint32_t){instruction_for(goal)}, ARCH_SITE_SIZE);
    return poke;
}

/* No site is wide. */
bool arch_can_share_increment(uintptr_t site)
{
    (void)site;
    return false;
}

size_t arch_write_detour(uint8_t *code, const struct site_goal *goal)
{
    (void)code;
    (void)goal;
    return 0;
}
