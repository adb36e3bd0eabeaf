/* A system call that failed with EINTR cannot be restarted here: its result has replaced its first
 * argument, and the kernel does not show a tracer the copy. */
#include "sample/source/tracee.h"

const bool tracee_is_supported = false;

bool tracee_registers(const struct tracee *tracee, struct registers *registers)
{
    (void)tracee, (void)registers;
    return false;
}

bool tracee_resume(struct tracee *tracee, const siginfo_t *stop)
{
    (void)tracee, (void)stop;
    return true;
}
