/* One thread, attached by ptrace for one sample. Stopping a thread interrupts its system call, if
 * it is in one, so this also puts that right. Each folder of arch/ supplies it. */
#ifndef FTRACE_SAMPLE_SOURCE_TRACEE_H
#define FTRACE_SAMPLE_SOURCE_TRACEE_H

#include <signal.h>

#include "sample/machine.h"

/* Set the first group, and zero the rest. */
struct tracee {
    uint32_t pid, tid;
    bool must_leave; /* at the next stop, even with a transfer unfinished */

    struct transfer *transfer; /* the rest of a read or write that is being made; free() it */
};

extern const bool tracee_is_supported;

/* For a stopped thread. False if it was in a system call. */
bool tracee_registers(const struct tracee *tracee, struct registers *registers);
/* Lets a stopped thread go on. True if that detached it; otherwise call it at the next stop too. */
bool tracee_resume(struct tracee *tracee, const siginfo_t *stop);

#endif
