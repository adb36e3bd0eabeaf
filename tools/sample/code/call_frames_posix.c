/* libdw's own unwinder finds and interprets the table anew for each frame. Here its answer for an
 * address is kept, as the expressions that it gives for the frame's top and for each register. */
#include "sample/code/call_frames.h"

#include <stdlib.h>

#include "sample/rule.h"

static void add_expression(struct rule_builder *builder, const Dwarf_Op *ops, size_t count,
                           unsigned target)
{
    bool is_value = target == SET_TOP;
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        is_value |= op->atom == DW_OP_stack_value || op->atom == DW_OP_regx;
        if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
            rule_add(builder, DW_OP_bregx, op->atom - DW_OP_breg0, op->number);
        else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
            rule_add(builder, DW_OP_bregx, op->number, op->atom == DW_OP_bregx ? op->number2 : 0);
        else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
            rule_add(builder, DW_OP_consts, 0, op->atom - DW_OP_lit0);
        else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
            rule_add(builder, DW_OP_consts, 0, op->number);
        else if (op->atom != DW_OP_stack_value)
            rule_add(builder, op->atom, 0, op->number);
    }
    rule_add(builder, is_value ? SET_VALUE : SET_SAVED, target, 0);
}

static struct unwind_rule *rule_of(Dwarf_Frame *frame)
{
    struct rule_builder builder = {.count = 0};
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
    return rule_finish(&builder, &head);
}

struct unwind_rule *call_frames_rule(Dwarf_CFI *table, uint64_t address)
{
    Dwarf_Frame *frame;
    if (!table || dwarf_cfi_addrframe(table, address, &frame) != 0)
        return NULL;
    struct unwind_rule *rule = rule_of(frame);
    free(frame);
    return rule;
}
