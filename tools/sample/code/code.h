/* What a sample fell in: a function's number in the trace, or CODE_UNKNOWN. */
#ifndef FTRACE_SAMPLE_CODE_H
#define FTRACE_SAMPLE_CODE_H

#include "trace/writer.h"

#define CODE_UNKNOWN UINT32_MAX

/* Adds to the trace a function that has no known source, and returns its number. */
uint32_t code_add(struct writer *writer, const char *name, const char *module);
/* The same for code in the file `path`, named by the file with text before and after. */
uint32_t code_add_in_file(struct writer *writer, const char *before, const char *path,
                          const char *after);
/* The same for code of which only the file is known, or nothing for NULL. */
uint32_t code_add_unnamed(struct writer *writer, const char *path);

#endif
