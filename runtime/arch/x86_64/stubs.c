/* The machine code of sites and stubs. */
#include <string.h>

#include "arch.h"
#include "arch/hook_table.h"
#include "os.h"
#include "thread.h"

enum { BREAKPOINT = 0xcc, STUB_ALIGNMENT = 16 };

struct assembler {
    uint8_t *code;
    size_t size;
};

static void emit_bytes(struct assembler *assembler, const void *bytes, size_t size)
{
    memcpy(assembler->code + assembler->size, bytes, size);
    assembler->size += size;
}

#define EMIT(assembler, bytes) emit_bytes(assembler, bytes, sizeof(bytes) - 1)
#define EMIT_WITH(assembler, bytes, operand) \
    (EMIT(assembler, bytes), emit_bytes(assembler, &(uint32_t){(uint32_t)(operand)}, 4))

size_t arch_write_stub_prologue(uint8_t *code, uintptr_t address)
{
    (void)address;
    memcpy(code, hook_table, sizeof hook_table);
    return sizeof hook_table;
}

/* Returns to the site if the thread has its page of counters, and falls through if not. */
static void emit_count(struct assembler *assembler, uint32_t function)
{
    uint32_t page = THREAD_FAST_COUNTERS + 8 * (function >> COUNTER_PAGE_SHIFT);
    EMIT(assembler, "\x50");                                        /* push %rax */
    EMIT_WITH(assembler, "\x64\x48\x8b\x04\x25", os_self_offset()); /* mov %fs:self, %rax */
    EMIT_WITH(assembler, "\x48\x8b\x80", page);                     /* mov page(%rax), %rax */
    EMIT(assembler, "\x48\x85\xc0\x74\x09");                        /* test %rax, %rax; jz 1f */
    EMIT_WITH(assembler, "\x48\xff\x80", 8 * (function % COUNTER_PAGE_SIZE)); /* incq n(%rax) */
    EMIT(assembler, "\x58\xc3\x58"); /* pop %rax; ret; 1: pop %rax */
}

size_t arch_write_stub(uint8_t *code, uintptr_t address, uintptr_t prologue, enum stub stub,
                       uint32_t word)
{
    struct assembler assembler = {code, 0};
    if (stub == STUB_COUNT)
        emit_count(&assembler, word >> EVENT_FUNCTION_SHIFT);
    uintptr_t entry = prologue + sizeof(hook *) * (2 * stub + ((word & 3) == EVENT_ENTER));
    EMIT_WITH(&assembler, "\x68", word); /* push $word */
    uintptr_t after_jump = address + assembler.size + 6;
    EMIT_WITH(&assembler, "\xff\x25", entry - after_jump); /* jmp *entry(%rip) */
    while (assembler.size % STUB_ALIGNMENT)
        code[assembler.size++] = BREAKPOINT;
    return assembler.size;
}

bool arch_site_has_breakpoint(uintptr_t site)
{
    return *(const uint8_t *)site == BREAKPOINT;
}

uintptr_t arch_site_target(uintptr_t site, const ftrace_offset *entry)
{
    (void)entry;
    if (*(const uint8_t *)site != FTRACE_X86_SITE_OFF && !arch_site_has_breakpoint(site))
        return 0;
    int32_t offset;
    memcpy(&offset, (const void *)(site + 1), sizeof offset);
    return site + FTRACE_X86_SITE_SIZE + (uintptr_t)(intptr_t)offset;
}

/* While the site is a `test`, its operand may be anything, even half written. */
struct site_patch arch_link_site(uintptr_t site, uintptr_t stub)
{
    struct site_patch patch = {.address = site + 1, .size = 4};
    memcpy(patch.bytes, &(uint32_t){(uint32_t)(stub - site - FTRACE_X86_SITE_SIZE)}, 4);
    return patch;
}

struct site_patch arch_switch_site(uintptr_t site, uintptr_t stub, bool on)
{
    (void)stub;
    return (struct site_patch){site, 1, {on ? FTRACE_X86_SITE_ON : FTRACE_X86_SITE_OFF}};
}
