/* A hash map from 64-bit keys to non-zero 64-bit values. Zero is an empty map. */
#ifndef FTRACE_BASE_MAP_H
#define FTRACE_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

/* To visit every pair, walk `capacity` entries and skip those whose value is zero. */
struct map {
    struct map_entry {
        uint64_t key, value;
    } * entries;
    size_t count, capacity;
};

static inline size_t map_home(const struct map *map, uint64_t key)
{
    return (size_t)((key ^ key >> 32) * 0x9e3779b97f4a7c15u >> 32) & (map->capacity - 1);
}

/* Zero if the key is absent. */
static inline uint64_t map_get(const struct map *map, uint64_t key)
{
    if (!map->capacity)
        return 0;
    size_t at = map_home(map, key);
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return map->entries[at].value;
}

void map_put(struct map *map, uint64_t key, uint64_t value);
/* Returns the value that was removed, or zero. */
uint64_t map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);
/* For a map whose values are pointers that it owns. */
void map_free_with(struct map *map, void (*free_value)(void *value));

#endif
