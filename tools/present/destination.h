/* A file that a command writes. One that is there stays as it was until the new one is whole. */
#ifndef FTRACE_PRESENT_DESTINATION_H
#define FTRACE_PRESENT_DESTINATION_H

#include <stdio.h>

#include "trace/trace.h"

struct destination {
    const char *path;
    FILE *stream;
    char *temporary, *target; /* NULL for a pipe or a device, which is written directly */
};

/* Whether writing to `path` would replace the file `other`. */
bool destination_is(const char *path, const char *other);

/* Exits if the path cannot be written. One may be open at a time. */
struct destination destination_open(const char *path);
/* The same for the value of -o, which is "-" for standard output, and may not be an input. */
struct destination destination_choose(const char *path, const struct trace *input);
/* Exits if anything could not be written. */
void destination_close(struct destination *destination);
/* Removes what was written, and leaves an earlier file in place. */
void destination_abandon(void);

#endif
