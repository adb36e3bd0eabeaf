#ifndef FTRACE_ANALYSIS_WILDCARD_H
#define FTRACE_ANALYSIS_WILDCARD_H

#include <stdbool.h>

/* POSIX's fnmatch() with no flags, byte by byte. */
bool wildcard_matches(const char *pattern, const char *text);

#endif
