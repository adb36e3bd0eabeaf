/* Appends machine code to a buffer. Bytes are given as string literals. */
#ifndef FTRACE_X86_64_ASSEMBLER_H
#define FTRACE_X86_64_ASSEMBLER_H

#include <stdint.h>
#include <string.h>

struct assembler {
    uint8_t *code;
    uintptr_t address; /* where it will run */
    size_t size;
};

static inline void emit_bytes(struct assembler *out, const void *bytes, size_t size)
{
    memcpy(out->code + out->size, bytes, size);
    out->size += size;
}

static inline void emit_operand(struct assembler *out, uint64_t operand, size_t size)
{
    emit_bytes(out, &operand, size);
}

/* Points the 32-bit operand that ends at `end` to the target. */
static inline void aim(struct assembler *out, size_t end, uintptr_t target)
{
    memcpy(out->code + end - 4, &(uint32_t){(uint32_t)(target - out->address - end)}, 4);
}

/* Points it to what comes next. */
static inline void land(struct assembler *out, size_t end)
{
    aim(out, end, out->address + out->size);
}

#define EMIT(out, bytes) emit_bytes(out, bytes, sizeof(bytes) - 1)
#define EMIT_8(out, bytes, operand) (EMIT(out, bytes), emit_operand(out, operand, 1))
#define EMIT_32(out, bytes, operand) (EMIT(out, bytes), emit_operand(out, operand, 4))
/* Yields the `end` for aim() or land(). */
#define EMIT_JUMP(out, bytes) (EMIT_32(out, bytes, 0), (out)->size)

#endif
