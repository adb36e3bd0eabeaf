/* Unwinds a function that has no table, such as ocamlopt's, by working out how much it has pushed
 * at each instruction. */
#ifndef FTRACE_SAMPLE_WINDOWS_DEPTHS_H
#define FTRACE_SAMPLE_WINDOWS_DEPTHS_H

#include <stddef.h>
#include <stdint.h>

/* For the code of one function. free() frees it. */
struct depths *depths_read(const uint8_t *code, size_t size);
/* NULL where the stack pointer has moved by an unknown amount. */
struct unwind_rule *depths_rule(const struct depths *depths, uint64_t offset);

#endif
