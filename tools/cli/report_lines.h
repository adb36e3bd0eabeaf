/* The table of `ftrace report --by line`. */
#ifndef FTRACE_CLI_REPORT_LINES_H
#define FTRACE_CLI_REPORT_LINES_H

#include "analysis/lines.h"

/* Prints the first `count` rows. */
void report_lines_print(const struct selection *selection, const struct profile *profile,
                        const struct lines *lines, size_t count);

#endif
