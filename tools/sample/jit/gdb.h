/* Follows GDB's JIT interface: a doubly linked list, in the program's memory, of object files that
 * name generated code. A debugger learns of changes at a breakpoint in __jit_debug_register_code.
 * We only read, every few milliseconds, so the program is neither changed nor stopped. */
#ifndef FTRACE_SAMPLE_JIT_GDB_H
#define FTRACE_SAMPLE_JIT_GDB_H

#include "base/map.h"
#include "sample/jit/gdb_elf.h"
#include "sample/jit/jit.h"

enum { GDB_LISTS = 8 };

/* Set the first group, and zero the rest. */
struct gdb_jit {
    struct jit *jit;
    uint32_t pid;
    uint64_t polled_tick; /* at first, when the process began */

    uint64_t descriptors[GDB_LISTS];
    size_t lists;
    ARRAY(struct gdb_object *) objects; /* checked in turn, from `turn` on */
    size_t turn;
    struct map by_entry, by_code; /* to the object that is there, or last named it */
    const char *fault;            /* a clause */
    bool is_refused, was_reported;
};

void gdb_jit_inherit(struct gdb_jit *gdb, const struct gdb_jit *parent);
/* The process mapped code from the file that `place` describes. */
void gdb_jit_see_mapping(struct gdb_jit *gdb, struct gdb_place place, const struct range *mapping);
/* Passes on what has changed by `tick`, which is now, as far as a few milliseconds allow. */
void gdb_jit_poll(struct gdb_jit *gdb, uint64_t tick);
/* A sentence, to be freed, on a fault that has not been reported yet; or NULL. */
char *gdb_jit_warning(struct gdb_jit *gdb);
void gdb_jit_free(struct gdb_jit *gdb);

#endif
