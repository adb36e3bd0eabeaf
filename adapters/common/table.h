/* A hash table of words, outside the VM's heap, so that it does not pace the collector. */
#ifndef FTRACE_ADAPTERS_TABLE_H
#define FTRACE_ADAPTERS_TABLE_H

#include <stddef.h>
#include <stdint.h>

/* All zero is an empty table. A key of 0 marks a free entry. */
struct table {
    struct table_entry {
        uint64_t key, value;
    } * entries;
    size_t count, capacity;
};

/* The value for `key`, which starts as 0. The pointer lasts until the next call. */
uint64_t *table_at(struct table *table, uint64_t key);
/* Frees the table, and passes `release`, if given, each value that is not 0. */
void table_free(struct table *table, void (*release)(void *value));

/* Keys for a text, and for a key together with one more word. */
uint64_t table_hash(const char *text);
uint64_t table_mix(uint64_t key, uint64_t word);

/* realloc() that aborts on failure: an error raised in a hook could be caught and ignored. */
void *reallocate(void *memory, size_t size);
/* Likewise, for new memory that is all zero. */
void *allocate(size_t size);

#endif
