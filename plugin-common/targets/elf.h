/* Descriptors and module data for ELF, whatever the architecture. */
#ifndef FTRACE_PLUGIN_ELF_H
#define FTRACE_PLUGIN_ELF_H

#include "target_shape.h"

/* The label of the module's struct ftrace_module. */
#define FTRACE_ELF_MODULE ".Lftrace_module"

char *ftrace_elf_descriptor(const struct ftrace_descriptor_parts *parts, bool shared);

/* Lists the patched site at the label `site`, such as "7301b", in the unit's table `table`.
 * `more` is any further words of the entry, each after a comma. `no_relocation` names the
 * architecture's R_*_NONE. */
char *ftrace_elf_table_entry(const char *site, const char *more, unsigned table,
                             const char *no_relocation);

/* `notify` gives the instructions of a function that passes FTRACE_ELF_MODULE to the weak function
 * `callee` if that exists. They leave the stack pointer and the return address alone. */
char *ftrace_elf_module(char *(*notify)(const char *callee));

#endif
