/* The binary search that bsearch() is not: it says where a key would go. */
#ifndef FTRACE_BASE_SEARCH_H
#define FTRACE_BASE_SEARCH_H

#include <stddef.h>

/* How many of the sorted items come before `key`: those for which compare(item, key) is negative.
 */
static inline size_t search_before(const void *key, const void *items, size_t count, size_t size,
                                   int (*compare)(const void *item, const void *key))
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (compare((const char *)items + middle * size, key) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#endif
