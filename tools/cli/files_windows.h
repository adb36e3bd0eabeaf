/* Replacing a file in one step, for the Windows twins of system.h and destination.h. */
#ifndef FTRACE_CLI_FILES_WINDOWS_H
#define FTRACE_CLI_FILES_WINDOWS_H

#include <stdbool.h>
#include <stdio.h>

/* Makes a new file beside `path`, and names it in `*temporary`, which the caller frees. */
FILE *files_create_beside(const char *path, char **temporary);
/* As POSIX's rename(), which replaces a file that is there. */
bool files_rename(const char *from, const char *to);

#endif
