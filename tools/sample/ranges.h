/* What lies where in one address space. A new range cuts away what it overlaps. */
#ifndef FTRACE_SAMPLE_RANGES_H
#define FTRACE_SAMPLE_RANGES_H

#include <stdint.h>

struct range {
    uint64_t start, end;
    uint64_t origin; /* generated code: its start before any cut. A file: where its byte 0 lies */
    uint64_t tick;   /* when it came to be there */
    struct module *module; /* for a file */
    const char *name;      /* for generated code; copied */
    uint32_t function;     /* for a library call: 1 + the function that is called, or 0 */
};

/* Zero is empty. */
struct ranges {
    void *root;
};

/* Any range that overlaps [start, end), or NULL. It lasts until the next change. */
const struct range *ranges_find(const struct ranges *ranges, uint64_t start, uint64_t end);
/* Ignores an empty range. */
void ranges_put(struct ranges *ranges, const struct range *range);
void ranges_clear(struct ranges *ranges, uint64_t start, uint64_t end);
/* Adds those of `from` that overlap none in `to`. */
void ranges_inherit(struct ranges *to, const struct ranges *from);
void ranges_free(struct ranges *ranges);

#endif
