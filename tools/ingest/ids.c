#include "ingest/ids.h"

#include <string.h>
#include <xxhash.h>

#include "base/memory.h"

struct process_ids {
    struct blob_ancestor
        ancestor; /* its serial is lower than this one's, so no chain is a circle */
    uint32_t first_id;
    ARRAY(uint32_t) functions; /* by id, from `first_id`: the number in the file + 1, or 0 */
    bool is_shared;            /* `functions` belongs to ids.tables, and is constant */
};

struct table {
    size_t count;
    uint32_t *items;
};

static struct process_ids *find_process(const struct ids *ids, uint32_t serial)
{
    return (void *)(uintptr_t)map_get(&ids->by_process, serial);
}

static struct process_ids *need_process(struct ids *ids, uint32_t serial)
{
    struct process_ids *process = find_process(ids, serial);
    if (!process) {
        process = memory_new(1, sizeof *process);
        map_put(&ids->by_process, serial, (uintptr_t)process);
    }
    return process;
}

/* Gives the process a table of its own that begins at `first_id`, which is no later than before. */
static void copy_table(struct process_ids *process, uint32_t first_id)
{
    size_t shift = process->first_id - first_id, count = process->functions.count;
    uint32_t *items = memory_new(shift + count + 1, sizeof *items);
    if (count)
        memcpy(items + shift, process->functions.items, count * sizeof *items);
    if (!process->is_shared)
        free(process->functions.items);
    process->functions.items = items;
    process->functions.capacity = process->functions.count = shift + count;
    process->first_id = first_id;
    process->is_shared = false;
}

bool ids_add(struct ids *ids, uint32_t serial, uint32_t id, uint32_t function)
{
    struct process_ids *process = need_process(ids, serial);
    size_t before = process->functions.count;
    if (!before)
        process->first_id = id;
    /* Modules are named from the newest, so a table that must grow downwards doubles. */
    uint32_t first_id =
        id >= process->first_id ? process->first_id : id - (uint32_t)MIN(id, before);
    size_t count = MAX(process->first_id + before, (size_t)id + 1) - first_id;
    /* Ids are dense, so the tables of all processes cannot be much longer than the names. */
    ids->unnamed_ids += (int64_t)(count - before) - 4;
    if (ids->unnamed_ids > 4 * (int64_t)EVENT_FUNCTION_LIMIT)
        return false;
    if (process->is_shared || first_id != process->first_id)
        copy_table(process, first_id);
    ARRAY_RESERVE(process->functions, count);
    process->functions.count = count;
    process->functions.items[id - first_id] = function + 1;
    return true;
}

bool ids_inherit(struct ids *ids, uint32_t process, const struct blob_ancestor *ancestor)
{
    if (!ancestor->process || ancestor->process >= process)
        return false;
    need_process(ids, process)->ancestor = *ancestor;
    return true;
}

static bool find(const struct ids *ids, uint32_t serial, uint64_t id, uint32_t *number)
{
    for (const struct process_ids *process; (process = find_process(ids, serial));) {
        uint64_t index = id - process->first_id;
        if (index < process->functions.count && process->functions.items[index]) {
            *number = process->functions.items[index] - 1;
            return true;
        }
        if (id >= process->ancestor.id_limit)
            break;
        serial = process->ancestor.process;
    }
    return false;
}

bool ids_find(const struct ids *ids, uint32_t serial, uint64_t id, uint32_t *function)
{
    return find(ids, serial, id, function) && !(*function & IDS_KEY);
}

bool ids_find_key(const struct ids *ids, uint32_t serial, uint64_t id, uint32_t *key)
{
    return find(ids, serial, id, key) && (*key ^= IDS_KEY) < IDS_KEY;
}

void ids_end_process(struct ids *ids, uint32_t serial)
{
    struct process_ids *process = find_process(ids, serial);
    if (!process || process->is_shared)
        return;
    size_t count = process->functions.count, size = count * sizeof *process->functions.items;
    if (!count) { /* only a process that gave names is ever an ancestor */
        free((void *)(uintptr_t)map_remove(&ids->by_process, serial));
        return;
    }
    uint64_t hash = XXH3_64bits(process->functions.items, size);
    struct table *table = (void *)(uintptr_t)map_get(&ids->tables, hash);
    if (!table) {
        table = memory_new(1, sizeof *table);
        *table = (struct table){count, process->functions.items};
        map_put(&ids->tables, hash, (uintptr_t)table);
    } else if (table->count == count && memcmp(table->items, process->functions.items, size) == 0) {
        free(process->functions.items);
        process->functions.items = table->items;
    } else {
        return;
    }
    process->is_shared = true;
}

static void free_process(void *value)
{
    struct process_ids *process = value;
    if (!process->is_shared)
        free(process->functions.items);
    free(process);
}

static void free_table(void *value)
{
    struct table *table = value;
    free(table->items);
    free(table);
}

void ids_free(struct ids *ids)
{
    map_free_with(&ids->by_process, free_process);
    map_free_with(&ids->tables, free_table);
}
