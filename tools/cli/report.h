/* `ftrace report`, for another command. */
#ifndef FTRACE_CLI_REPORT_H
#define FTRACE_CLI_REPORT_H

#include "analysis/profile.h"

/* Prints the profile of one trace to standard output, in `output_format`: at most `rows` of
 * it, or all for 0. Exits if the file cannot be read. */
void report_print(const char *path, uint64_t rows, enum profile_grouping grouping);

#endif
