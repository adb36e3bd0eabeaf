/* Runs a thread's seccomp filters on the system calls that attaching would have it make. */
#ifndef FTRACE_RECORD_ATTACH_SECCOMP_H
#define FTRACE_RECORD_ATTACH_SECCOMP_H

#include <stdbool.h>
#include <stdint.h>

/* For a thread that ptrace has stopped. Sets `call` to the name of one that they forbid, or to
 * NULL. False if they cannot be read. */
bool seccomp_find_forbidden(uint32_t tid, const char **call);

#endif
