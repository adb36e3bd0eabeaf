/* Whether we may attach to a process is for the kernel to say. This asks it, and explains a no.
 * Each message follows "cannot attach to PROCESS: ". */
#ifndef FTRACE_RECORD_ATTACH_RIGHTS_H
#define FTRACE_RECORD_ATTACH_RIGHTS_H

#include <stdint.h>

#include "base/error.h"

/* That it is a process, and that we may ptrace it. This is all that sampling needs. */
bool rights_check_access(uint32_t pid, struct error *error);
/* And that one of its threads could be borrowed now. */
bool rights_check(uint32_t pid, struct error *error);
/* That its seccomp filters let it make the runtime's system calls. */
bool rights_check_sandbox(uint32_t pid, struct error *error);

#define RIGHTS_OWN_SANDBOX                                                                         \
    "a seccomp filter forbids ftrace to call ptrace. In a container, add `--cap-add SYS_PTRACE`, " \
    "or attach from the host."

#endif
