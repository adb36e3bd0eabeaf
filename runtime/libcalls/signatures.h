/* Gives a module of wrappers the table of values that the plugin would have, so that arguments.h
 * treats it like any other. An observer plays the part of the value sites. Heavy code. */
#ifndef FTRACE_LIBCALLS_SIGNATURES_H
#define FTRACE_LIBCALLS_SIGNATURES_H

#include "hook_abi.h"
#include "libcalls/layout.h"

/* In zeroed memory of signatures_size(), near the descriptors. */
struct signatures {
    struct ftrace_values table;
    struct observed *next_function;
    struct ftrace_value *next_value;
};

size_t signatures_size(size_t functions);
void signatures_begin(struct signatures *signatures, size_t functions);
/* NULL if the symbol is not known. */
const struct observer *signatures_add(struct signatures *signatures, const char *symbol,
                                      const struct ftrace_descriptor *function);

static inline void point(ftrace_offset *field, const void *target)
{
    *field = (ftrace_offset)((const char *)target - (const char *)field);
}

#endif
