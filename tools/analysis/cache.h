/* Keeps what a replay of a large trace gave, so that the next reading needs none.
 *
 * An entry is used only if its checksum holds, and it was made by this very program from the very
 * bytes of these files, with the same selection. So it may hold structs as they are in memory. Any
 * failure only makes the reading slow. One function moves a result in either direction:
 *
 *     struct cache cache = cache_open(selection, "what");
 *     if (!cache_begin_reading(&cache)) {
 *         result = build(selection);
 *         cache_begin_writing(&cache);
 *     }
 *     cache_move(&cache, &result, sizeof result);
 *     cache_close(&cache);
 */
#ifndef FTRACE_ANALYSIS_CACHE_H
#define FTRACE_ANALYSIS_CACHE_H

#include <stdio.h>

#include "analysis/selection.h"

struct cache {
    const struct trace *trace;
    char *folder, *path; /* NULL if there is to be no entry */
    char *temporary;     /* while it is written */
    uint64_t key;
    FILE *file; /* NULL unless it is being read or written */
};

/* `what` tells apart the results that one selection can have. */
struct cache cache_open(const struct selection *selection, const char *what);
bool cache_begin_reading(struct cache *cache);
/* Nothing is kept of an incomplete trace, whose damage only a replay reports. */
void cache_begin_writing(struct cache *cache);
void cache_close(struct cache *cache);

/* Reads, writes or does nothing. Pointers that are read mean nothing until they are moved too. */
void cache_move(struct cache *cache, void *data, size_t size);
/* Returns `items`, or when reading a new block. */
void *cache_move_items(struct cache *cache, void *items, size_t count, size_t size);

#define CACHE_ARRAY(cache, array)                                                         \
    do {                                                                                  \
        cache_move(cache, &(array).count, sizeof(array).count);                           \
        (array).items =                                                                   \
            cache_move_items(cache, (array).items, (array).count, sizeof *(array).items); \
        (array).capacity = (array).count;                                                 \
    } while (0)

#endif
