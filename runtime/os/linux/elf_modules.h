#ifndef FTRACE_ELF_MODULES_H
#define FTRACE_ELF_MODULES_H

/* Registers every instrumented module that is loaded, found by its note. */
void elf_register_modules(void);

#endif
