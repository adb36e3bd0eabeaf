/* The names of one process's generated code, as they change over time. Changes may be learnt late
 * and in any order; questions come in order of time. */
#ifndef FTRACE_SAMPLE_JIT_H
#define FTRACE_SAMPLE_JIT_H

#include "base/memory.h"
#include "sample/jit/jit_formats.h"
#include "sample/ranges.h"

/* Zero is empty. */
struct jit {
    struct ranges code;               /* as of the last question */
    ARRAY(struct jit_change) changes; /* from `applied` on, still to come */
    size_t applied;
    bool is_unsorted;
    uint64_t serial;
};

/* A load, or a move, at `tick`. An entry of size 0 unloads what was loaded at its address. */
void jit_change(struct jit *jit, const struct jit_entry *entry, uint64_t tick);
/* For a perf map, which may be written long after its code ran: the first name for an address holds
 * from the start, and a later one from `tick`. */
void jit_name(struct jit *jit, const struct jit_entry *entry, uint64_t tick);
/* Makes the changes up to `tick`: no earlier time will be asked about. */
void jit_advance(struct jit *jit, uint64_t tick);
/* Takes the names that `parent` had when it forked, at `tick`, as far as they are known. */
void jit_inherit(struct jit *jit, const struct jit *parent, uint64_t tick);
void jit_free(struct jit *jit);

#endif
