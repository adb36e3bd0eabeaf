/* A function that the process knows, native or guest, and the ids that stand for them. Heavy code,
 * under the process lock. */
#ifndef FTRACE_FUNCTION_H
#define FTRACE_FUNCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct catalog_entry {
    uint32_t id, line;
    const char *name, *short_name, *file, *module;
    bool is_guest, is_excluded;
    /* Another library's, whose `name` is its symbol. It may also be called through pointers. */
    bool is_library, has_unseen_calls;
};

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3u;
    while (*text++);
    return hash;
}

/* The first of `count` new ids, or 0 past the limit. An id never comes to mean another function. */
uint32_t function_take_ids(size_t count);
/* One more than the highest id. */
uint32_t function_id_limit(void);

#endif
