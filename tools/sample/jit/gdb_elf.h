/* The ELF side of GDB's JIT interface: where a file keeps its list of generated code, and what the
 * objects on that list name. Neither trusts its input. */
#ifndef FTRACE_SAMPLE_JIT_GDB_ELF_H
#define FTRACE_SAMPLE_JIT_GDB_ELF_H

#include "sample/jit/jit_formats.h"

/* Zero if the file has no __jit_debug_descriptor. */
struct gdb_place {
    uint64_t code_offset, code_size; /* in the file, of its first segment of code */
    uint64_t distance;               /* in memory, from there to the descriptor */
};

struct gdb_place gdb_elf_find_descriptor(int file);

/* Hands over each function that has a size. Returns NULL, or what is wrong as a clause. */
const char *gdb_elf_parse(uint8_t *object, size_t size,
                          void (*take)(void *context, const struct jit_entry *entry),
                          void *context);

#endif
