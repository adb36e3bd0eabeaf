/* Finds a trace's functions in a program, by name, because the trace holds no addresses. */
#ifndef FTRACE_EXPORT_ADDRESSES_H
#define FTRACE_EXPORT_ADDRESSES_H

#include "export/symbols.h"
#include "trace/trace.h"

/* By function. It is 0 where there is no symbol, or where the symbol might be another function's.
 * The caller frees it. */
uint64_t *addresses_find(const struct trace *trace, const struct symbols *symbols,
                         const char *program);

#endif
