#include "trace/key_table.h"

#include <string.h>
#include <xxhash.h>

/* Several names for one number stay in the order of the source. */
static int compare_enumerators(const void *left, const void *right)
{
    const struct trace_enumerator *a = left, *b = right;
    if (a->bits != b->bits)
        return a->bits < b->bits ? -1 : 1;
    return (a->name > b->name) - (a->name < b->name);
}

/* With NULL for `enumerators`, it only counts them. */
static struct trace_key scan_row(struct scanner *row, struct trace_enumerator *enumerators)
{
    uint64_t role = scan_number(row), type = scan_number(row);
    struct trace_key key = {scan_text(row), role % KEY_ROLES, type % KEY_TYPES,
                            .enumerators = enumerators};
    row->failed |= role >= KEY_ROLES || type >= KEY_TYPES;
    for (uint64_t left = scan_number(row); left && !row->failed; left--, key.enumerator_count++) {
        struct trace_enumerator enumerator = {.bits = scan_number(row)};
        enumerator.name = scan_text(row);
        if (enumerators)
            enumerators[key.enumerator_count] = enumerator;
    }
    return key;
}

static enum key_role slot_role(const struct trace_key *key)
{
    return key->role == KEY_MARK ? KEY_PARAMETER : key->role;
}

static uint32_t find_slot(struct key_table *table, const struct trace_key *key)
{
    const char *name = key->role == KEY_RESULT ? "" : key->name;
    uint64_t hash = XXH3_64bits_withSeed(name, strlen(name), slot_role(key));
    for (uint64_t found; (found = map_get(&table->by_name, hash)); hash++) {
        const struct trace_key *known = &table->keys.items[found - 1];
        if (slot_role(known) == slot_role(key) &&
            (key->role == KEY_RESULT || strcmp(known->name, name) == 0))
            return (uint32_t)(found - 1);
    }
    map_put(&table->by_name, hash, table->keys.count + 1);
    return (uint32_t)table->keys.count;
}

static void add_new(struct key_table *table, const uint8_t *bytes, size_t size, size_t names)
{
    struct bytes *row = ARRAY_ADD(table->rows);
    bytes_add(row, bytes, size);
    struct trace_enumerator *enumerators = memory_new(names + 1, sizeof *enumerators);
    struct trace_key key =
        scan_row(&(struct scanner){row->items, row->items + size, false}, enumerators);
    qsort(enumerators, names, sizeof *enumerators, compare_enumerators);
    key.slot = find_slot(table, &key);
    *ARRAY_ADD(table->keys) = key;
}

bool key_table_scan(struct key_table *table, struct scanner *scanner, uint32_t *index)
{
    const uint8_t *bytes = scanner->at;
    size_t names = scan_row(scanner, NULL).enumerator_count, size = (size_t)(scanner->at - bytes);
    if (scanner->failed)
        return false;
    uint64_t hash = XXH3_64bits(bytes, size), found;
    for (; (found = map_get(&table->by_row, hash)); hash++) {
        const struct bytes *known = &table->rows.items[found - 1];
        if (known->count == size && memcmp(known->items, bytes, size) == 0)
            break;
    }
    if (!found) {
        add_new(table, bytes, size, names);
        map_put(&table->by_row, hash, found = table->keys.count);
    }
    *index = (uint32_t)(found - 1);
    return true;
}

uint32_t key_table_add(struct key_table *table, const struct trace_key *key)
{
    struct bytes row = {0};
    bytes_add_number(&row, key->role);
    bytes_add_number(&row, key->type);
    bytes_add_text(&row, key->name);
    bytes_add_number(&row, key->enumerator_count);
    for (size_t i = 0; i < key->enumerator_count; i++) {
        bytes_add_number(&row, key->enumerators[i].bits);
        bytes_add_text(&row, key->enumerators[i].name);
    }
    uint32_t index = 0;
    key_table_scan(table, &(struct scanner){row.items, row.items + row.count, false}, &index);
    free(row.items);
    return index;
}

void key_table_free(struct key_table *table)
{
    for (size_t i = 0; i < table->keys.count; i++) {
        free((void *)table->keys.items[i].enumerators);
        free(table->rows.items[i].items);
    }
    free(table->keys.items);
    free(table->rows.items);
    map_free(&table->by_row);
    map_free(&table->by_name);
}
