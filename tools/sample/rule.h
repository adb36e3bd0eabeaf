/* What a rule is made of, for those that read unwind tables: an expression for the frame's top, and
 * one for each register, in DWARF's atoms. */
#ifndef FTRACE_SAMPLE_RULE_H
#define FTRACE_SAMPLE_RULE_H

#include <dwarf.h>

#include "sample/machine.h"

enum {
    OPERATIONS_LIMIT = 192,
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

struct rule_builder {
    struct operation operations[OPERATIONS_LIMIT];
    unsigned count; /* may pass the limit */
};

void rule_add(struct rule_builder *builder, unsigned atom, uint64_t target, uint64_t number);
/* A whole expression: `atom` is SET_VALUE or SET_SAVED. */
void rule_add_relative(struct rule_builder *builder, unsigned base, unsigned offset, unsigned atom,
                       unsigned target);
/* NULL if it passed the limit. */
struct unwind_rule *rule_finish(const struct rule_builder *builder, const struct unwind_rule *head);

#endif
