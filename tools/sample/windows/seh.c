/* A table lists the steps of a function's prologue, last first. It says nothing of epilogues, which
 * have one fixed form instead. */
#include "sample/windows/seh.h"

#include "base/memory.h"
#include "base/search.h"
#include "sample/rule.h"
#include "sample/windows/encoding.h"

enum { CHAIN_LIMIT = 32 };

struct table_head {
    uint8_t version : 3, flags : 5;
    uint8_t prologue_size, code_count;
    uint8_t frame_register : 4, frame_offset : 4;
};

enum action {
    PUSH,
    ALLOCATE_LARGE,
    ALLOCATE_SMALL,
    SET_FRAME,
    SAVE,
    SAVE_FAR,
    EPILOGUE,
    SAVE_VECTOR = 8,
    SAVE_VECTOR_FAR,
    MACHINE_FRAME,
};

/* A place on the stack, by a register's value at the sampled address. */
struct place {
    unsigned base, offset;
};

struct undoing {
    struct rule_builder builder;
    struct place top;
    bool is_interrupted; /* the frame ends with what the processor saved */
};

static int compare_start(const void *item, const void *address)
{
    return ((const RUNTIME_FUNCTION *)item)->BeginAddress <= *(const uint64_t *)address ? -1 : 0;
}

const RUNTIME_FUNCTION *seh_function(const struct pe *pe, uint64_t address)
{
    size_t count;
    const RUNTIME_FUNCTION *all = pe_functions(pe, &count);
    size_t before = search_before(&address, all, count, sizeof *all, compare_start);
    return before && address < all[before - 1].EndAddress ? &all[before - 1] : NULL;
}

static void pop(struct undoing *undoing, unsigned target)
{
    rule_add_relative(&undoing->builder, undoing->top.base, undoing->top.offset, SET_SAVED, target);
    undoing->top.offset += 8;
}

static unsigned slots_of(uint16_t code)
{
    switch (code >> 8 & 15) {
    case ALLOCATE_LARGE:
        return code >> 12 ? 3 : 2;
    case SAVE:
    case SAVE_VECTOR:
        return 2;
    case SAVE_FAR:
    case SAVE_VECTOR_FAR:
        return 3;
    default:
        return 1;
    }
}

/* `frame` is the bottom of the frame's fixed part. */
static void undo_step(struct undoing *undoing, const uint16_t *code, struct place frame)
{
    enum action action = *code >> 8 & 15;
    unsigned detail = *code >> 12, slots = slots_of(*code);
    unsigned bytes = slots == 3 ? code[1] | (unsigned)code[2] << 16 : slots == 2 ? code[1] * 8 : 0;
    if (action == PUSH) {
        pop(undoing, detail);
    } else if (action == ALLOCATE_LARGE || action == ALLOCATE_SMALL) {
        undoing->top.offset += action == ALLOCATE_LARGE ? bytes : 8 * detail + 8;
    } else if (action == SET_FRAME) {
        undoing->top = frame;
    } else if (action == SAVE || action == SAVE_FAR) {
        rule_add_relative(&undoing->builder, frame.base, frame.offset + bytes, SET_SAVED, detail);
    } else if (action == MACHINE_FRAME) {
        undoing->top.offset += 8 * detail; /* an error code */
        undoing->is_interrupted = true;
    }
}

static bool has_set_frame(const uint16_t *codes, size_t count, uint64_t done)
{
    for (size_t i = 0; i < count; i += slots_of(codes[i]))
        if ((codes[i] >> 8 & 15) == SET_FRAME && (codes[i] & 0xff) > done)
            return false;
    return true;
}

/* `done` is how far the function has got. */
static bool undo_prologue(struct undoing *undoing, const struct pe *pe,
                          const RUNTIME_FUNCTION *function, uint64_t done)
{
    for (int links = 0; function && links < CHAIN_LIMIT; links++, done = UINT64_MAX) {
        uint64_t at = function->UnwindData;
        const struct table_head *head = pe_at(pe, at, sizeof *head);
        if (!head || !pe_at(pe, at, sizeof *head + 2 * (size_t)head->code_count))
            return false;
        const uint16_t *codes = (const uint16_t *)(head + 1);
        size_t count = head->code_count;
        struct place frame = undoing->top;
        if (head->frame_register && has_set_frame(codes, count, done))
            frame = (struct place){head->frame_register, -16u * head->frame_offset};
        for (size_t i = 0; i < count && i + slots_of(codes[i]) <= count; i += slots_of(codes[i]))
            if ((codes[i] & 0xff) <= done)
                undo_step(undoing, &codes[i], frame);
        if (!(head->flags & UNW_FLAG_CHAININFO))
            return true;
        function = pe_at(pe, at + sizeof *head + (count + count % 2) * 2, sizeof *function);
    }
    return false;
}

static bool begins_instruction(const struct pe *pe, uint64_t from, uint64_t address)
{
    size_t size;
    for (const uint8_t *code; from < address && (code = pe_rest(pe, from, &size));)
        from += encoding_read(code, size, from).instruction.size;
    return from == address;
}

/* Any other jump leads to a case of a switch, or to another part of the same function. */
static bool is_tail_call(const struct pe *pe, const struct encoding *jump)
{
    uint64_t target = jump->instruction.target;
    if (!target)
        return jump->is_wide || jump->base == ENCODED_RIP;
    const RUNTIME_FUNCTION *callee = seh_function(pe, target);
    struct undoing entry = {.top = {ENCODED_RSP, 0}};
    return !callee || (callee->BeginAddress == target && undo_prologue(&entry, pe, callee, 0) &&
                       entry.top.base == ENCODED_RSP && !entry.top.offset);
}

/* False unless only pops lie between the address and the function's end. The instruction that comes
 * before those still has the whole frame. */
static bool undo_epilogue(struct undoing *undoing, const struct pe *pe, uint64_t address)
{
    size_t size;
    for (const uint8_t *code; (code = pe_rest(pe, address, &size));) {
        struct encoding next = encoding_read(code, size, address);
        if (next.opcode >> 3 != 0x58 >> 3)
            return next.instruction.kind == INSTRUCTION_RETURN ||
                   (next.instruction.kind == INSTRUCTION_JUMP && is_tail_call(pe, &next));
        pop(undoing, next.reg);
        address += next.instruction.size;
    }
    return false;
}

struct unwind_rule *seh_rule(const struct pe *pe, const RUNTIME_FUNCTION *function,
                             uint64_t address)
{
    const struct undoing start = {.top = {ENCODED_RSP, 0}};
    struct undoing undoing = start;
    /* For a caller, the address is the last byte of its call. */
    if (!undo_epilogue(&undoing, pe, address) ||
        !begins_instruction(pe, function->BeginAddress, address)) {
        undoing = start;
        if (!undo_prologue(&undoing, pe, function, address - function->BeginAddress))
            return NULL;
    }
    pop(&undoing, ENCODED_RIP);
    rule_add_relative(&undoing.builder, undoing.top.base,
                      undoing.top.offset + (undoing.is_interrupted ? 16 : 0),
                      undoing.is_interrupted ? SET_SAVED : SET_VALUE, ENCODED_RSP);
    return rule_finish(
        &undoing.builder,
        &(struct unwind_rule){.return_register = ENCODED_RIP, .is_signal = undoing.is_interrupted});
}
