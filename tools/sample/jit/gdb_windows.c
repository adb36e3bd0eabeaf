/* GDB's interface is read only on Linux, where the objects are ELF: no file has a list. */
#include "sample/jit/gdb.h"

struct gdb_place gdb_elf_find_descriptor(int file)
{
    (void)file;
    return (struct gdb_place){0};
}

void gdb_jit_inherit(struct gdb_jit *gdb, const struct gdb_jit *parent)
{
    (void)gdb, (void)parent;
}

void gdb_jit_see_mapping(struct gdb_jit *gdb, struct gdb_place place, const struct range *mapping)
{
    (void)gdb, (void)place, (void)mapping;
}

void gdb_jit_poll(struct gdb_jit *gdb, uint64_t tick)
{
    (void)gdb, (void)tick;
}

char *gdb_jit_warning(struct gdb_jit *gdb)
{
    (void)gdb;
    return NULL;
}

void gdb_jit_free(struct gdb_jit *gdb)
{
    (void)gdb;
}
