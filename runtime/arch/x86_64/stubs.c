/* The machine code of stubs. */
#include <string.h>

#include "arch.h"
#include "arch/hook_table.h"
#include "assembler.h"
#include "os.h"
#include "tape_head.h"
#include "thread.h"

size_t arch_write_stub_prologue(uint8_t *code, uintptr_t address)
{
    (void)address;
    memcpy(code, hook_table, sizeof hook_table);
    return sizeof hook_table;
}

static void emit_load_thread(struct assembler *out)
{
    EMIT_32(out, "\x64\x48\x8b\x04\x25", os_thread_offset(&this_thread)); /* mov %fs:self, %rax */
}

static void emit_return(struct assembler *out, const struct stub_request *request)
{
    EMIT(out, "\x58"); /* pop %rax */
    if (request->count > 1)
        aim(out, EMIT_JUMP(out, "\xe9"), request->end); /* jmp */
    else if (request->words[0])
        EMIT(out, "\xc3"); /* ret */
    else
        EMIT(out, "\x58\xc3"); /* pop %rax; ret */
}

/* Falls through unless the thread has its page of counters. */
static void emit_count(struct assembler *out, const struct stub_request *request)
{
    uint32_t page = request->words[0] >> EVENT_FUNCTION_SHIFT >> COUNTER_PAGE_SHIFT;
    emit_load_thread(out);
    EMIT_32(out, "\x48\x8b\x80", THREAD_FAST_COUNTERS + 8 * page); /* mov page(%rax), %rax */
    EMIT(out, "\x48\x85\xc0");                                     /* test %rax, %rax */
    size_t if_absent = EMIT_JUMP(out, "\x0f\x84");                 /* jz */
    for (size_t i = 0; i < request->count; i++) {
        uint32_t index = (request->words[i] >> EVENT_FUNCTION_SHIFT) % COUNTER_PAGE_SIZE;
        if ((request->words[i] & 3) != EVENT_EXIT)
            EMIT_32(out, "\x48\xff\x80", 8 * index); /* incq index(%rax) */
    }
    emit_return(out, request);
    land(out, if_absent);
}

static void emit_tape_event(struct assembler *out, size_t index, uint32_t event)
{
    if ((event & 3) == EVENT_ENTER)
        EMIT_32(out, "\x89\xa0", offsetof(struct tape, stacks) + 4 * index); /* mov %esp, n(%rax) */
    EMIT_8(out, "\xc7\x40", 4 * index); /* movl $event, n(%rax) */
    emit_operand(out, event, 4);
}

static void emit_clear_guard(struct assembler *out, intptr_t head)
{
    EMIT_32(out, "\x64\x48\xc7\x04\x25", head + TAPE_GUARD); /* movq $0, %fs:guard */
    emit_operand(out, 0, 4);
}

static bool has_call(const struct stub_request *request)
{
    for (size_t i = 0; i < request->count; i++)
        if (request->words[i] & EVENT_ENTER)
            return true;
    return false;
}

/* As tape.h describes. Falls through unless the thread can use its tape. */
static void emit_tape(struct assembler *out, const struct stub_request *request)
{
    intptr_t head = os_thread_offset(&tape_head);
    emit_load_thread(out);
    EMIT_8(out, "\x48\x8b\x40", THREAD_TAPE_CLOCK);          /* mov clock(%rax), %rax */
    EMIT(out, "\x64\x48\x8b\x00");                           /* mov %fs:(%rax), %rax */
    EMIT_32(out, "\x64\x48\x03\x04\x25", head + TAPE_GUARD); /* add %fs:guard, %rax */
    EMIT_32(out, "\x64\x48\x3b\x04\x25", head + TAPE_TICK);  /* cmp %fs:tick, %rax */
    size_t if_disarmed = EMIT_JUMP(out, "\x0f\x85");         /* jne */
    size_t if_below = 0, if_above = 0;
    if (has_call(request)) {
        EMIT_32(out, "\x64\x48\x3b\x24\x25", head + TAPE_FLOOR);   /* cmp %fs:floor, %rsp */
        if_below = EMIT_JUMP(out, "\x0f\x82");                     /* jb */
        EMIT_32(out, "\x64\x48\x3b\x24\x25", head + TAPE_CEILING); /* cmp %fs:ceiling, %rsp */
        if_above = EMIT_JUMP(out, "\x0f\x83");                     /* jae */
    }
    EMIT_32(out, "\x64\x48\x89\x24\x25", head + TAPE_GUARD);  /* mov %rsp, %fs:guard */
    EMIT_32(out, "\x64\x48\x8b\x04\x25", head + TAPE_CURSOR); /* mov %fs:cursor, %rax */
    EMIT_32(out, "\x64\x48\x3b\x04\x25", head + TAPE_LIMIT);  /* cmp %fs:limit, %rax */
    size_t if_full = EMIT_JUMP(out, "\x0f\x83");              /* jae */
    /* The recorder's processor had these lines last. An entry has enough to do. */
    if ((request->words[0] & 3) != EVENT_ENTER)
        EMIT_32(out, "\x0f\x0d\x88", TAPE_PREFETCH); /* prefetchw n(%rax) */

    /* From the new end backwards, so that the last store shows them all. */
    uint32_t pushed = request->count > 1 ? 8 : 16;
    emit_tape_event(out, request->count, 0);
    if (!request->words[0])
        EMIT(out, "\x89\x38"); /* mov %edi, (%rax) */
    for (size_t i = request->count; request->words[0] && i--;)
        emit_tape_event(out, i, pushed << EVENT_STACK_SHIFT | request->words[i]);
    EMIT_8(out, "\x48\x83\xc0", 4 * request->count);          /* add $n, %rax */
    EMIT_32(out, "\x64\x48\x89\x04\x25", head + TAPE_CURSOR); /* mov %rax, %fs:cursor */
    emit_clear_guard(out, head);
    emit_return(out, request);

    land(out, if_full);
    emit_clear_guard(out, head);
    land(out, if_disarmed);
    if (if_below) {
        land(out, if_below);
        land(out, if_above);
    }
}

size_t arch_write_stub(uint8_t *code, uintptr_t address, uintptr_t prologue,
                       const struct stub_request *request)
{
    struct assembler assembler = {code, address, 0}, *out = &assembler;
    enum stub stub = request->stub;
    if (stub == STUB_COUNT || stub == STUB_SAMPLED) {
        EMIT(out, "\x50"); /* push %rax */
        (stub == STUB_COUNT ? emit_count : emit_tape)(out, request);
        EMIT(out, "\x58"); /* pop %rax */
        stub = STUB_SLOW;
    }
    /* The hook sees to the first site of a row. The rest have stubs of their own. */
    if (request->count > 1) {
        size_t call = EMIT_JUMP(out, "\xe8");                             /* call */
        aim(out, EMIT_JUMP(out, "\xe9"), request->site + ARCH_SITE_SIZE); /* jmp */
        land(out, call);
    }
    uint32_t word = request->words[0];
    uintptr_t entry = prologue + sizeof(hook *) * (2 * stub + ((word & 3) == EVENT_ENTER));
    if (word)
        EMIT_32(out, "\x68", word);              /* push $word */
    aim(out, EMIT_JUMP(out, "\xff\x25"), entry); /* jmp *entry(%rip) */
    return out->size;
}

size_t arch_write_gate(uint8_t *code)
{
    memset(code, 0, ARCH_SITE_SIZE);
    code[0] = FTRACE_X86_SITE_OFF;
    return ARCH_SITE_SIZE;
}

size_t arch_stub_limit(enum stub stub)
{
    static const size_t limits[] = {[STUB_CYCLES] = 16,
                                    [STUB_SAMPLED] = ARCH_STUB_LIMIT + 64,
                                    [STUB_COUNT] = 128,
                                    [STUB_SLOW] = 16};
    return limits[stub];
}
