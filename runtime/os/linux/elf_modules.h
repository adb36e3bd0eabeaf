#ifndef FTRACE_ELF_MODULES_H
#define FTRACE_ELF_MODULES_H

#include "hook_abi.h"

/* The first module whose note lies between two addresses in a note segment, or NULL. */
const struct ftrace_module *elf_next_module(const void *from, const void *end);
/* Registers every instrumented module that is loaded, found by its note. */
void elf_register_modules(void);

#endif
