#ifndef FTRACE_BASE_PROCESSORS_H
#define FTRACE_BASE_PROCESSORS_H

#include <stddef.h>

/* How many processors this process may run on: 1 or more. */
size_t processor_count(void);

#endif
