#ifndef FTRACE_ELF_MODULES_H
#define FTRACE_ELF_MODULES_H

#include "hook_abi.h"

/* The first module whose note lies between two addresses in a note segment, or NULL. */
const struct ftrace_module *elf_next_module(const void *from, const void *end);
struct dl_phdr_info;
bool elf_has_module(const struct dl_phdr_info *object);
/* Registers every instrumented module that is loaded, found by its note. */
void elf_register_modules(void);

#endif
