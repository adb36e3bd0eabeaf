#include "base/map.h"

#include "base/memory.h"

static struct map_entry *place_for(const struct map *map, uint64_t key)
{
    size_t at = map_home(map, key);
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = memory_new(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *place_for(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void map_put(struct map *map, uint64_t key, uint64_t value)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    struct map_entry *entry = place_for(map, key);
    map->count += !entry->value;
    *entry = (struct map_entry){key, value};
}

uint64_t map_remove(struct map *map, uint64_t key)
{
    uint64_t value = map_get(map, key);
    if (!value)
        return 0;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(place_for(map, key) - map->entries);
    /* Pull back each later entry of the run whose probe passed through the hole. */
    for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
        if (((at - map_home(map, map->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].value = 0;
    map->count--;
    return value;
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}

void map_free_with(struct map *map, void (*free_value)(void *value))
{
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            free_value((void *)(uintptr_t)map->entries[i].value);
    map_free(map);
}
