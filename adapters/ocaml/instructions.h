/* The interpreter replaces each opcode with the offset of its handler. */
#ifndef FTRACE_OCAML_INSTRUCTIONS_H
#define FTRACE_OCAML_INSTRUCTIONS_H

#include <caml/fix_code.h>
#include <caml/instruct.h>
#include <stdbool.h>

/* Unlike the runtime's own caml_is_instruction(), this leaves no call in the trace. */
static inline bool is_instruction(const int32_t *code, int instruction)
{
    return *code == caml_instr_table[instruction] - caml_instr_base;
}

static inline bool is_instruction_in(const int32_t *code, int first, int last)
{
    while (first <= last && !is_instruction(code, first))
        first++;
    return first <= last;
}

#endif
