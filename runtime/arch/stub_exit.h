/* Works out a stub's frame by reading its remaining instructions, so that none need be stored. */
#ifndef FTRACE_STUB_EXIT_H
#define FTRACE_STUB_EXIT_H

#include <stdbool.h>
#include <stdint.h>

struct stub_exit {
    intptr_t popped;  /* by the time that control has left, the return address included */
    uintptr_t target; /* where it jumps to, or 0 if it returns as from a call */
};

/* `address` is as an unwinder gives it: that of an instruction, or the last byte of a call. False
 * at an instruction that stubs.c does not write. */
bool arch_find_stub_exit(uintptr_t address, struct stub_exit *exit);

#endif
