/* What a process that was running before we came has mapped. It may have mounts of its own, and its
 * files may have been replaced since it started. */
#ifndef FTRACE_SAMPLE_SOURCE_MAPPED_H
#define FTRACE_SAMPLE_SOURCE_MAPPED_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

#define MAPPED_DELETED " (deleted)" /* follows such a path */

struct mapping {
    uint64_t start, end, offset, inode;
    bool is_code, is_writable;
    char *path; /* as the kernel gives it; "" for none */
};

struct mappings {
    struct mapping *items;
    size_t count, capacity;
};

/* Reads a line of /proc/PID/maps, to which `path` then points. */
struct mapping mapped_parse(char *line);
/* In order. Empty if the thread has ended, or we may not look. */
struct mappings mapped_list(uint32_t tid);
void mapped_free(struct mappings *mappings);

/* A path by which we reach the regular file that is mapped at that address, or NULL. The caller
 * frees it. */
char *mapped_source(uint32_t tid, const char *path, uint64_t address);

#endif
