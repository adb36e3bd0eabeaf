#include "trace/value_index.h"

static struct value_index *index_for(struct trace *trace, uint32_t file)
{
    struct value_index *index = trace->store->values;
    if (!index) {
        index = trace->store->values = memory_new(1, sizeof *index);
        pthread_mutex_init(&index->lock, NULL);
    }
    if (index->last_file != file)
        index->first_key = index->numbers.count;
    index->last_file = file;
    return index;
}

bool value_index_add_keys(struct trace *trace, struct body_reader *reader, struct scanner *head,
                          const struct stored_body *body)
{
    struct value_index *index = index_for(trace, body->file);
    uint64_t count = scan_number(head), size = scan_number(head);
    if (count > FORMAT_KEY_LIMIT - (index->numbers.count - index->first_key) ||
        count > FORMAT_KEY_LIMIT - index->table.keys.count ||
        !store_read_body(trace, reader, body, size))
        return false;
    struct scanner rows = {reader->plain.items, reader->plain.items + size, false};
    for (uint32_t key; count && key_table_scan(&index->table, &rows, &key); count--)
        *ARRAY_ADD(index->numbers) = key;
    return !count;
}

bool value_index_add(struct trace *trace, const struct map *processes, struct scanner *head,
                     const struct stored_body *body)
{
    struct value_index *index = index_for(trace, body->file);
    struct stored_values block = {*body, .first_key = index->first_key,
                                  .keys = index->numbers.count - index->first_key};
    format_scan_numbers(head, &block.head, sizeof block.head);
    if (block.head.serial >= FORMAT_SERIAL_LIMIT ||
        block.head.tags_size > FORMAT_BLOCK_BYTES_LIMIT ||
        block.head.data_size > FORMAT_BLOCK_BYTES_LIMIT)
        return false;
    /* A ring that has let all of a process's events go has no use for these. */
    block.head.process = map_get(processes, block.head.process);
    if (block.head.process-- && block.head.kind < VALUES_KINDS)
        *ARRAY_ADD(index->blocks) = block;
    return true;
}

void value_index_finish(struct trace *trace)
{
    struct value_index *index = trace->store->values;
    if (!index)
        return;
    trace->keys.items = index->table.keys.items;
    trace->keys.count = index->table.keys.count;
    bool has_other_keys = false;
    for (size_t i = 0; i < trace->keys.count; i++) {
        enum key_role role = trace->keys.items[i].role;
        trace->has_waits |= role == KEY_WAIT;
        has_other_keys |= role != KEY_WAIT && role != KEY_COUNTER;
    }
    for (size_t i = 0; i < index->blocks.count; i++) {
        const struct stored_values *block = &index->blocks.items[i];
        uint64_t base = trace->store->files.items[block->body.file].serial_base;
        if (block->head.kind == VALUES_INNER)
            map_put(&index->inner, base + block->head.serial, i + 1);
        trace->has_counters |= block->head.kind == VALUES_COUNTERS;
        trace->has_values |= has_other_keys && block->head.kind != VALUES_COUNTERS;
    }
}

void value_index_verify(struct trace *trace, struct body_reader *reader)
{
    const struct value_index *index = trace->store->values;
    for (size_t i = 0; index && i < index->blocks.count; i++)
        store_check_body(trace, reader, &index->blocks.items[i].body);
}

void value_index_free(struct value_index *index)
{
    if (!index)
        return;
    key_table_free(&index->table);
    free(index->numbers.items);
    free(index->blocks.items);
    map_free(&index->inner);
    pthread_mutex_destroy(&index->lock);
    free(index->lasting.values.items);
    free(index->lasting.texts.items);
    map_free(&index->newest_lasting);
    free(index);
}
