/* DWARF's unwind tables. */
#ifndef FTRACE_SAMPLE_CODE_CALL_FRAMES_H
#define FTRACE_SAMPLE_CODE_CALL_FRAMES_H

#include <elfutils/libdw.h>

/* NULL if the table, which may be NULL, has no entry. */
struct unwind_rule *call_frames_rule(Dwarf_CFI *table, uint64_t address);

#endif
