#include "trace/function_table.h"

#include <string.h>
#include <xxhash.h>

enum { BLOCK_SIZE = 32 << 10 };

static const char *copy_text(struct function_table *table, const char *text, size_t size)
{
    if (size > table->room) {
        table->room = MAX(size, BLOCK_SIZE);
        *ARRAY_ADD(table->blocks) = memory_new(table->room, 1);
    }
    table->room -= size;
    return memcpy(table->blocks.items[table->blocks.count - 1] + table->room, text, size);
}

const char *function_table_text(struct function_table *table, const char *text)
{
    size_t length = strlen(text);
    for (uint64_t key = XXH3_64bits(text, length);; key++) {
        const char *known = (const char *)(uintptr_t)map_get(&table->texts, key);
        if (!known) {
            known = copy_text(table, text, length + 1);
            map_put(&table->texts, key, (uintptr_t)known);
            return known;
        }
        if (strcmp(known, text) == 0)
            return known;
    }
}

uint32_t function_table_add(struct function_table *table, const struct trace_function *function)
{
    struct trace_function copy = *function;
    copy.name = function_table_text(table, function->name);
    copy.file = function_table_text(table, function->file);
    uint64_t identity[] = {(uintptr_t)copy.name, (uintptr_t)copy.file, copy.line, copy.kind};
    uint64_t key = XXH3_64bits(identity, sizeof identity);
    for (uint64_t found; (found = map_get(&table->by_hash, key)); key++) {
        struct trace_function *known = &table->functions.items[found - 1];
        if (known->name == copy.name && known->file == copy.file && known->line == copy.line &&
            known->kind == copy.kind) {
            known->excluded |= copy.excluded;
            return (uint32_t)(found - 1);
        }
    }
    copy.short_name = function_table_text(table, function->short_name);
    copy.module = function_table_text(table, function->module);
    *ARRAY_ADD(table->functions) = copy;
    map_put(&table->by_hash, key, table->functions.count);
    return (uint32_t)(table->functions.count - 1);
}

void function_table_seal(struct function_table *table)
{
    map_free(&table->texts);
    map_free(&table->by_hash);
}

void function_table_free(struct function_table *table)
{
    function_table_seal(table);
    for (size_t i = 0; i < table->blocks.count; i++)
        free(table->blocks.items[i]);
    free(table->blocks.items);
    free(table->functions.items);
}
