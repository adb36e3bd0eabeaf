#ifndef FTRACE_BASE_SCRATCH_H
#define FTRACE_BASE_SCRATCH_H

#include <stdio.h>

/* A binary file for reading and writing that is gone once closed, or NULL with errno set. */
FILE *scratch_open(void);

#endif
