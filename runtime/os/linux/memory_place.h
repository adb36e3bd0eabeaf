#ifndef FTRACE_MEMORY_PLACE_H
#define FTRACE_MEMORY_PLACE_H

#include <stddef.h>

/* Maps part of a file, shared; or private zeros if the descriptor is -1. It takes the place of what
 * is at `address`, with no moment of nothing there, or goes anywhere if that is NULL. It takes no
 * memory until it is used, even after mlockall(), and is not in a core file. NULL on failure. */
void *memory_place(void *address, size_t size, int descriptor, size_t offset);

#endif
