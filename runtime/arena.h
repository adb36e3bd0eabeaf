/* Memory for what the process defines and never gives back. Heavy code, under the process lock. */
#ifndef FTRACE_ARENA_H
#define FTRACE_ARENA_H

#include <stddef.h>

#define ARENA_LARGEST (1 << 19)

/* Zeroed. `size` is at most ARENA_LARGEST. NULL, which is a loss, if there is no memory. */
void *arena_take(size_t size);

#endif
