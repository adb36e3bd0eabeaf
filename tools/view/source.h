/* The source of functions, from the files that the trace names, where they are at hand. */
#ifndef FTRACE_VIEW_SOURCE_H
#define FTRACE_VIEW_SOURCE_H

#include "view/digest.h"

#define EVERY_ROW NO_ROW

/* A section with the text of the function in `row`, or of every function up to a total of 8 MB. */
struct bytes source_section(const struct trace *trace, const struct digest *digest, uint32_t row);

#endif
