#include "sample/unwind.h"

#include <string.h>

#include "sample/rule.h"

enum { EVALUATION_DEPTH = 8 };

struct unwind_rule *unwind_rule_at_entry(void)
{
    struct rule_builder builder = {.count = 0};
    rule_add_relative(&builder, machine.stack_pointer, machine.pushed_by_call, SET_VALUE, SET_TOP);
    if (machine.pushed_by_call)
        rule_add_relative(&builder, machine.stack_pointer, 0, SET_SAVED, machine.return_register);
    return rule_finish(&builder, &(struct unwind_rule){.return_register = machine.return_register});
}

struct unwind_rule *unwind_rule_of_signal(unsigned offset)
{
    struct rule_builder builder = {.count = 0};
    rule_add_relative(&builder, machine.stack_pointer, offset, SET_VALUE, SET_TOP);
    for (unsigned i = 0; i <= machine.register_count; i++)
        rule_add_relative(&builder, machine.stack_pointer, offset + 8 * i, SET_SAVED,
                          i < machine.register_count ? i : SET_PC);
    return rule_finish(&builder,
                       &(struct unwind_rule){.return_register = SET_PC, .is_signal = true});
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
                 (machine.pushed_by_call || cursor->is_at_return ||
                  result >= cursor->registers.values[machine.stack_pointer]))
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
