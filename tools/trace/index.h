/* Walks a file's block heads once, and learns from them all that can be known without a replay. */
#ifndef FTRACE_TRACE_INDEX_H
#define FTRACE_TRACE_INDEX_H

#include <stdio.h>

#include "base/error.h"
#include "trace/contents.h"

/* Adds the blocks that follow the file header. Its times count from the file's start. Damage only
 * marks the trace; it fails at a kind of block that it neither knows nor may skip. */
bool index_file(struct trace *trace, uint32_t file, FILE *stream, uint64_t size,
                struct error *error);

#endif
