/* Every function that the process knows, native or guest, and telling the sink their names. Heavy
 * code, under the process lock. */
#ifndef FTRACE_CATALOG_H
#define FTRACE_CATALOG_H

#include "module.h"
#include "thread.h"

struct catalog_entry {
    uint32_t id, line;
    const char *name, *short_name, *file, *module;
    bool is_guest, is_excluded;
};

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3u;
    while (*text++);
    return hash;
}

/* The first of `count` new ids, or 0 past the limit. */
uint32_t catalog_take_ids(size_t count);
/* One more than the highest id. */
uint32_t catalog_id_limit(void);

/* The guest function with this name and place, defined now if it is new. NULL if it cannot be. */
const struct catalog_entry *catalog_define(const char *name, const char *file, uint32_t line);

/* Visits the functions of loaded modules that have ids, and then the guests. */
void catalog_each(void (*visit)(const struct catalog_entry *entry, void *context), void *context);

/* Opens the thread's stream and logs what the sink has not been told in this process. Returns false
 * if the thread cannot log. */
bool catalog_announce(struct thread *thread);

#endif
