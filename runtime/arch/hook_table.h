/* The assembly hooks that stubs jump to, on each processor that has patched sites. */
#ifndef FTRACE_ARCH_HOOK_TABLE_H
#define FTRACE_ARCH_HOOK_TABLE_H

#include "arch.h"

typedef void hook(void);

/* By stub, and then entry or not. An area of stubs begins with a copy, since the hooks are too far
 * for a direct jump. */
extern hook *const hook_table[STUB_SLOW + 1][2];

#endif
