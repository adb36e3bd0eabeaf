/* What the sampler must know of the processor. Each folder of arch/ supplies it for one. */
#ifndef FTRACE_SAMPLE_MACHINE_H
#define FTRACE_SAMPLE_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MACHINE_REGISTERS = 32 };

/* By DWARF's numbers. */
struct registers {
    uint64_t pc;
    uint64_t values[MACHINE_REGISTERS];
};

struct machine {
    unsigned register_count, stack_pointer, frame_pointer;
    unsigned return_register; /* holds the return address on entry, unless the call pushes it */
    unsigned pushed_by_call;  /* bytes */
    uint64_t address_mask;    /* removes a signature from a return address */
    /* For perf_event_open: the registers to ask for, and in their order, DWARF's number for each.
     */
    uint64_t perf_mask;
    uint8_t perf_order[MACHINE_REGISTERS];
    bool stops_late; /* an interrupt shows the instruction after the one that took the time */
    unsigned site_bytes, site_entry_bytes; /* in the code, and in the table of sites */
};
extern const struct machine machine;

struct instruction {
    enum {
        INSTRUCTION_PLAIN,
        INSTRUCTION_PADDING,
        INSTRUCTION_CALL,
        INSTRUCTION_BRANCH, /* may fall through */
        INSTRUCTION_JUMP,
        INSTRUCTION_RETURN,
        INSTRUCTION_TRAP, /* or nothing that can be decoded */
    } kind;
    unsigned size;   /* never 0 */
    uint64_t target; /* 0 if it is computed */
};

/* `size` is not 0. */
struct instruction machine_decode(const uint8_t *code, size_t size, uint64_t address);
/* Where the word is that leads to a site's descriptor + kind, and what it is relative to. */
struct site_operand {
    uint64_t address, base;
};
struct site_operand machine_site_operand(uint64_t entry, uint64_t site);
/* If this code returns from a signal handler with no unwind table to say so: the offset from the
 * stack pointer of the saved registers, which the pc follows. Otherwise 0. */
unsigned machine_signal_registers(const uint8_t *code, size_t size);

#endif
