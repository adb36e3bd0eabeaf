/* Where `export` and `view` stream their result. A file that is there stays as it was until the new
 * one is whole. */
#ifndef FTRACE_CLI_DESTINATION_H
#define FTRACE_CLI_DESTINATION_H

#include <stdio.h>

#include "trace/trace.h"

struct destination {
    const char *path;
    FILE *stream;
    char *temporary, *target; /* NULL for a pipe or a device, which is written directly */
};

/* "-" is standard output. Exits if the path cannot be written, or is one of the trace's files. */
struct destination destination_open(const char *path, const struct trace *trace);
/* Exits if anything could not be written. */
void destination_close(struct destination *destination);
/* Removes what was written, and leaves an earlier file in place. */
void destination_abandon(void);

/* Asks the desktop to open the file, and does not wait. False if there is no desktop. */
bool destination_show(const char *path);

#endif
