/* Windows' unwind tables. */
#ifndef FTRACE_SAMPLE_WINDOWS_SEH_H
#define FTRACE_SAMPLE_WINDOWS_SEH_H

#include "sample/windows/pe.h"

/* The table's entry that holds the address, or NULL. */
const RUNTIME_FUNCTION *seh_function(const struct pe *pe, uint64_t address);
/* NULL if the entry makes no sense. */
struct unwind_rule *seh_rule(const struct pe *pe, const RUNTIME_FUNCTION *function,
                             uint64_t address);

#endif
