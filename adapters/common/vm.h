/* What can be known of a VM from outside. */
#ifndef FTRACE_ADAPTERS_VM_H
#define FTRACE_ADAPTERS_VM_H

#include <stdbool.h>

/* Whether the program or library with this address was built with the plugin. */
bool vm_is_traced(const void *address);

#endif
