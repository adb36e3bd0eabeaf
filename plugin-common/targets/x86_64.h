/* Sites for x86-64, whatever the object format. The caller frees each string. */
#ifndef FTRACE_PLUGIN_X86_64_H
#define FTRACE_PLUGIN_X86_64_H

#include "target_shape.h"

#define FTRACE_X86_CHAIN_MARK 0x66401f0f /* nopl 0x66(%rax) */

/* The `test` instruction that names the descriptor and the kind. */
char *ftrace_x86_64_test(const char *descriptor, unsigned code);
char *ftrace_x86_64_branch_site(const char *descriptor, enum ftrace_site_kind kind);

#endif
