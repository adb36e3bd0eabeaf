/* As much of a machine instruction as it takes to follow an address through the registers. Each
 * processor's decode.c and patch.c provide this. */
#ifndef FTRACE_LIBCALLS_INSTRUCTION_H
#define FTRACE_LIBCALLS_INSTRUCTION_H

#include <stdbool.h>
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

/* For detours.h, and a call or jump through a register. */
#define DETOUR_SIZE 64

/* Where its detour may begin, so long as `constant` bytes from the call on do not change. Zero if
 * it can have none. */
struct window {
    uintptr_t low, high;
    size_t constant;
};
struct window arch_detour_window(uintptr_t call, bool is_alone);
/* Writes the detour into `code`, and returns the change that leads the call there. */
struct move arch_divert(uintptr_t call, uintptr_t detour, uintptr_t function, uintptr_t wrapper,
                        uint64_t *code);

#endif
