#ifndef FTRACE_ANALYSIS_GLOB_H
#define FTRACE_ANALYSIS_GLOB_H

#include <stdbool.h>

/* Text always matches itself, so a name such as "operator[]" needs no escapes. */
bool glob_matches(const char *pattern, const char *text);
/* Matches the whole path, or its end from after any slash. */
bool glob_matches_path(const char *pattern, const char *path);
/* A pattern that matches only `text`. The caller frees it. */
char *glob_escape(const char *text);

#endif
