#ifndef FTRACE_ANALYSIS_GLOB_H
#define FTRACE_ANALYSIS_GLOB_H

#include <stdbool.h>

/* Those of naming/glob.h, for whole strings. */
bool glob_matches(const char *pattern, const char *text);
bool glob_matches_path(const char *pattern, const char *path);
/* A pattern that matches only `text`. The caller frees it. */
char *glob_escape(const char *text);

#endif
