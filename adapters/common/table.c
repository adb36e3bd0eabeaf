#include "common/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *reallocate(void *memory, size_t size)
{
    void *moved = realloc(memory, size);
    if (!moved) {
        fputs("ftrace: the adapter is out of memory\n", stderr);
        abort();
    }
    return moved;
}

void *allocate(size_t size)
{
    return memset(reallocate(NULL, size), 0, size);
}

static struct table_entry *find(const struct table *table, uint64_t key)
{
    for (size_t at = key * 0x9e3779b97f4a7c15u >> 32;; at++) {
        struct table_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

static void grow(struct table *table)
{
    struct table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 64;
    table->entries = allocate(table->capacity * sizeof *table->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(table, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

uint64_t *table_at(struct table *table, uint64_t key)
{
    if (2 * table->count >= table->capacity)
        grow(table);
    struct table_entry *entry = find(table, key);
    table->count += !entry->key;
    entry->key = key;
    return &entry->value;
}

void table_free(struct table *table, void (*release)(void *value))
{
    for (size_t i = 0; release && i < table->capacity; i++)
        if (table->entries[i].value)
            release((void *)(uintptr_t)table->entries[i].value);
    free(table->entries);
    *table = (struct table){0};
}

uint64_t table_hash(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325u;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3u;
    return hash | 1ull << 63; /* never 0, and never an address */
}

uint64_t table_mix(uint64_t key, uint64_t word)
{
    key *= 0x9e3779b97f4a7c15u;
    key = (key ^ key >> 32 ^ word) * 0xd6e8feb86659fd93u;
    return (key ^ key >> 32) | 1ull << 63;
}
