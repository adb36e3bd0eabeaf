/* As much of a machine instruction as it takes to follow an address through the registers. Each
 * processor's decode.c provides this. */
#ifndef FTRACE_LIBCALLS_INSTRUCTION_H
#define FTRACE_LIBCALLS_INSTRUCTION_H

#include <stddef.h>
#include <stdint.h>

enum operation {
    OPERATION_OTHER,
    OPERATION_COPY,   /* from `source` to what it writes */
    OPERATION_PAGE,   /* writes `address`, which is the base of later loads */
    OPERATION_LOAD,   /* writes the word at `address`, plus `source` if there is one */
    OPERATION_TEST,   /* compares the word at `address` */
    OPERATION_BRANCH, /* to `target`, or not */
    /* These two go to `target`, or else to `source`, or else to the word at `address`. */
    OPERATION_JUMP,
    OPERATION_CALL,
    OPERATION_RETURN,
    OPERATION_TRAP,
};

/* Registers are bits in a mask. `reads` may have too many, and `writes` too few. */
struct instruction {
    enum operation operation;
    uint32_t size;
    uint32_t source, reads, writes; /* `reads` is besides `source` */
    uintptr_t address, target;      /* or 0 */
};

struct convention {
    uint32_t arguments, results, scratch;
    uint32_t hook; /* what a branch site calls through, if that is a register */
};
extern const struct convention arch_convention;

enum { INSTRUCTION_LIMIT = 32 }; /* the bytes that decoding may read */

/* Of the bytes that are, or were copied from, `address`. What is not known is OPERATION_TRAP. */
struct instruction arch_decode(const uint8_t *bytes, uintptr_t address);

/* Distances by which an instruction's `address` can be moved are multiples of this. */
#define MOVE_STEP ((intptr_t)1 << 24)
#define MOVE_STEPS 96

/* The change that moves it, which is safe while other threads run the instruction. */
struct move {
    uintptr_t at;
    uint32_t bytes, size;
};
struct move arch_move(uintptr_t instruction, uint32_t size, intptr_t distance);

#endif
