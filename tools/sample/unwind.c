/* libdw's own unwinder finds and interprets the table anew for each frame. Here its answer for an
 * address is kept, as the expressions that it gives for the frame's top and for each register. */
#include "sample/unwind.h"

#include <dwarf.h>
#include <string.h>

enum {
    OPERATIONS_LIMIT = 192,
    EVALUATION_DEPTH = 8,
    /* Where a result goes, beside the registers. */
    SET_TOP = MACHINE_REGISTERS,
    SET_PC,
    /* In place of an atom: ends an expression, whose result is a value or the address of one. */
    SET_VALUE = 0x100,
    SET_SAVED,
};

struct operation {
    uint16_t atom, target; /* or, for DW_OP_bregx, the register to read */
    int32_t number;
};

struct unwind_rule {
    unsigned count, return_register;
    bool is_signal, is_outermost;
    struct operation operations[];
};

struct builder {
    struct operation operations[OPERATIONS_LIMIT];
    unsigned count; /* may pass the limit */
};

static void add(struct builder *builder, unsigned atom, uint64_t target, uint64_t number)
{
    if (builder->count < OPERATIONS_LIMIT)
        builder->operations[builder->count] =
            (struct operation){(uint16_t)atom, (uint16_t)MIN(target, UINT16_MAX), (int32_t)number};
    builder->count++;
}

static void add_expression(struct builder *builder, const Dwarf_Op *ops, size_t count,
                           unsigned target)
{
    bool is_value = target == SET_TOP;
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        is_value |= op->atom == DW_OP_stack_value || op->atom == DW_OP_regx;
        if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
            add(builder, DW_OP_bregx, op->atom - DW_OP_breg0, op->number);
        else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
            add(builder, DW_OP_bregx, op->number, op->atom == DW_OP_bregx ? op->number2 : 0);
        else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
            add(builder, DW_OP_consts, 0, op->atom - DW_OP_lit0);
        else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
            add(builder, DW_OP_consts, 0, op->number);
        else if (op->atom != DW_OP_stack_value)
            add(builder, op->atom, 0, op->number);
    }
    add(builder, is_value ? SET_VALUE : SET_SAVED, target, 0);
}

static void add_relative(struct builder *builder, unsigned base, unsigned offset, unsigned atom,
                         unsigned target)
{
    add(builder, DW_OP_bregx, base, offset);
    add(builder, atom, target, 0);
}

static struct unwind_rule *finish(const struct builder *builder, const struct unwind_rule *head)
{
    if (builder->count > OPERATIONS_LIMIT)
        return NULL;
    size_t size = builder->count * sizeof *builder->operations;
    struct unwind_rule *rule = memory_new(1, sizeof *rule + size);
    *rule = *head;
    rule->count = builder->count;
    memcpy(rule->operations, builder->operations, size);
    return rule;
}

static struct unwind_rule *rule_of(Dwarf_Frame *frame)
{
    struct builder builder = {.count = 0};
    struct unwind_rule head = {0};
    Dwarf_Op room[3], *ops;
    size_t count;
    head.return_register = (unsigned)dwarf_frame_info(frame, NULL, NULL, &head.is_signal);
    if (head.return_register >= machine.register_count ||
        dwarf_frame_cfa(frame, &ops, &count) != 0 || !count)
        return NULL;
    add_expression(&builder, ops, count, SET_TOP);
    for (unsigned i = 0; i < machine.register_count; i++) {
        if (dwarf_frame_register(frame, (int)i, room, &ops, &count) != 0)
            return NULL;
        if (count)
            add_expression(&builder, ops, count, i);
        else if (ops && i == head.return_register) /* "undefined", as against "the same" */
            head.is_outermost = true;
    }
    return finish(&builder, &head);
}

struct unwind_rule *unwind_rule_read(Dwarf_CFI *table, uint64_t address)
{
    Dwarf_Frame *frame;
    if (!table || dwarf_cfi_addrframe(table, address, &frame) != 0)
        return NULL;
    struct unwind_rule *rule = rule_of(frame);
    free(frame);
    return rule;
}

struct unwind_rule *unwind_rule_at_entry(void)
{
    struct builder builder = {.count = 0};
    add_relative(&builder, machine.stack_pointer, machine.pushed_by_call, SET_VALUE, SET_TOP);
    if (machine.pushed_by_call)
        add_relative(&builder, machine.stack_pointer, 0, SET_SAVED, machine.return_register);
    return finish(&builder, &(struct unwind_rule){.return_register = machine.return_register});
}

struct unwind_rule *unwind_rule_of_signal(unsigned offset)
{
    struct builder builder = {.count = 0};
    add_relative(&builder, machine.stack_pointer, offset, SET_VALUE, SET_TOP);
    for (unsigned i = 0; i <= machine.register_count; i++)
        add_relative(&builder, machine.stack_pointer, offset + 8 * i, SET_SAVED,
                     i < machine.register_count ? i : SET_PC);
    return finish(&builder, &(struct unwind_rule){.return_register = SET_PC, .is_signal = true});
}

bool unwind_read(const struct thread_state *state, uint64_t address, uint64_t *word)
{
    uint64_t offset = address - state->registers.values[machine.stack_pointer];
    if (state->size < sizeof *word || offset > state->size - sizeof *word)
        return false;
    memcpy(word, state->stack + offset, sizeof *word);
    return true;
}

/* Those that compilers, linkers and the C library put in unwind tables. */
static bool combine(unsigned atom, uint64_t *left, uint64_t right)
{
    switch (atom) {
    case DW_OP_plus:
        return *left += right, true;
    case DW_OP_minus:
        return *left -= right, true;
    case DW_OP_mul:
        return *left *= right, true;
    case DW_OP_and:
        return *left &= right, true;
    case DW_OP_shl:
        return *left <<= right % 64, true;
    case DW_OP_ge:
        return *left = (int64_t)*left >= (int64_t)right, true;
    default:
        return false;
    }
}

/* Runs one expression, and returns the operation that ends it, or NULL if it has no result. */
static const struct operation *evaluate(const struct unwind_cursor *cursor,
                                        const struct operation *op, uint64_t top, uint64_t *result)
{
    uint64_t stack[EVALUATION_DEPTH + 2] = {0}, *last = stack;
    for (; op->atom < SET_VALUE && last < stack + EVALUATION_DEPTH; op++) {
        uint64_t number = (uint64_t)(int64_t)op->number;
        if (op->atom == DW_OP_call_frame_cfa) {
            *++last = top;
        } else if (op->atom == DW_OP_plus_uconst) {
            *last += number;
        } else if (op->atom == DW_OP_bregx && op->target < machine.register_count) {
            *++last = cursor->registers.values[op->target] + number;
        } else if (op->atom == DW_OP_consts) {
            *++last = number;
        } else if (op->atom == DW_OP_deref) {
            if (!unwind_read(cursor->state, *last, last))
                return NULL;
        } else if (last == stack ||
                   (op->atom != DW_OP_drop && !combine(op->atom, last - 1, *last))) {
            return NULL;
        } else {
            last--;
        }
    }
    *result = *last;
    return op->atom < SET_VALUE ? NULL : op;
}

static bool follow_rule(const struct unwind_cursor *cursor, const struct unwind_rule *rule,
                        uint64_t *values)
{
    for (const struct operation *op = rule->operations; op < rule->operations + rule->count; op++) {
        uint64_t result;
        op = evaluate(cursor, op, values[SET_TOP], &result);
        if (!op)
            return false;
        if (op->target == SET_TOP)
            values[machine.stack_pointer] = result;
        /* An epilogue's table may still point at a slot that has been popped into its register. */
        if (op->atom == SET_VALUE)
            values[op->target] = result;
        else if (!unwind_read(cursor->state, result, &values[op->target]) &&
                 op->target == rule->return_register &&
                 (machine.pushed_by_call || cursor->is_at_return))
            return false;
    }
    values[SET_PC] = values[rule->return_register];
    return true;
}

static bool follow_frame_pointer(const struct unwind_cursor *cursor, uint64_t *values)
{
    uint64_t frame = values[machine.frame_pointer];
    bool is_above = frame >= values[machine.stack_pointer];
    values[machine.stack_pointer] = frame + 16;
    return is_above && unwind_read(cursor->state, frame, &values[machine.frame_pointer]) &&
           unwind_read(cursor->state, frame + 8, &values[SET_PC]);
}

enum unwind_step unwind_step(struct unwind_cursor *cursor, const struct unwind_rule *rule)
{
    struct registers *registers = &cursor->registers;
    uint64_t values[SET_PC + 1] = {0};
    memcpy(values, registers->values, sizeof registers->values);
    bool is_found = rule ? follow_rule(cursor, rule, values) : follow_frame_pointer(cursor, values);
    if (rule && rule->is_outermost)
        return UNWIND_OUTERMOST;
    /* Only a frame that has made no call can be empty. */
    if (!is_found || values[machine.stack_pointer] <
                         registers->values[machine.stack_pointer] + cursor->is_at_return)
        return UNWIND_LOST;
    memcpy(registers->values, values, sizeof registers->values);
    registers->pc = values[SET_PC] & machine.address_mask;
    if (machine.pushed_by_call)
        registers->values[machine.return_register] = registers->pc;
    cursor->is_at_return = !(rule && rule->is_signal);
    return UNWIND_STEPPED;
}
