/* Splits an x86-64 instruction into its fields. No package has Zydis for MinGW, and the sampler
 * needs only lengths, jumps and moves of the stack pointer. */
#ifndef FTRACE_SAMPLE_WINDOWS_ENCODING_H
#define FTRACE_SAMPLE_WINDOWS_ENCODING_H

#include "sample/machine.h"

/* Registers go by the processor's numbers here, as in unwind tables. */
enum { ENCODED_RSP = 4, ENCODED_RBP = 5, ENCODED_RIP = 16, ENCODED_NONE };
enum { OPCODE_ESCAPED = 0x100, OPCODE_OTHER = 0x200 };

struct encoding {
    struct instruction instruction;
    unsigned opcode; /* one byte; or that plus OPCODE_ESCAPED, after 0x0f; or OPCODE_OTHER */
    bool is_wide, is_direct, has_index;
    unsigned reg;  /* or what extends the opcode; or the register within the opcode */
    unsigned base; /* of a memory operand, or else the register that `is_direct` */
    int64_t displacement, immediate;
};

/* `size` is not 0. */
struct encoding encoding_read(const uint8_t *code, size_t size, uint64_t address);

#endif
