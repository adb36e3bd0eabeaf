#include "trace/sample_reader.h"

bool sample_reader_open(struct sample_reader *reader, struct trace *trace,
                        const struct sample_block *block)
{
    reader->trace = trace;
    reader->block = block;
    reader->rows = (struct scanner){0};
    reader->tick = block->head.first_tick;
    reader->frames.count = reader->files.count = 0;
    if (!store_read_body(trace, &reader->body, &block->body, block->head.size))
        return false;
    const uint8_t *bytes = reader->body.plain.items;
    reader->has_stacks = block->head.size && bytes[0] == SAMPLE_BODY_HAS_STACKS;
    reader->rows = (struct scanner){bytes + reader->has_stacks, bytes + block->head.size, false};
    return true;
}

static uint64_t scan_up_to(struct scanner *rows, uint64_t most)
{
    uint64_t number = scan_number(rows);
    rows->failed |= number > most;
    return rows->failed ? 0 : number;
}

static void scan_frame(struct sample_reader *reader)
{
    const struct stored_file *file = &reader->trace->store->files.items[reader->block->body.file];
    uint64_t number = scan_number(&reader->rows);
    if (number < file->functions.count)
        *ARRAY_ADD(reader->frames) = (struct sample_frame){file->functions.items[number]};
    else
        reader->rows.failed = true;
}

static const char *scan_file(struct sample_reader *reader)
{
    uint64_t index = scan_up_to(&reader->rows, reader->files.count);
    if (index == reader->files.count) {
        struct trace_store *store = reader->trace->store;
        pthread_mutex_lock(&store->lock);
        *ARRAY_ADD(reader->files) = function_table_text(&store->table, scan_text(&reader->rows));
        pthread_mutex_unlock(&store->lock);
    }
    return reader->files.items[index];
}

static void scan_stack(struct sample_reader *reader, struct sample *sample)
{
    struct scanner *rows = &reader->rows;
    sample->weight_ns = (uint32_t)scan_up_to(rows, SAMPLE_WEIGHT_LIMIT);
    uint64_t flags = scan_number(rows);
    sample->is_cut = flags & SAMPLE_IS_CUT;
    sample->is_in_runtime = flags & SAMPLE_IS_IN_RUNTIME;
    sample->line = (uint32_t)scan_up_to(rows, UINT32_MAX);
    if (sample->line)
        sample->file = scan_file(reader);
    reader->frames.count -= scan_up_to(rows, reader->frames.count);
    uint64_t added = scan_up_to(rows, SAMPLE_DEPTH_LIMIT - reader->frames.count);
    while (added-- && !rows->failed)
        scan_frame(reader);
    rows->failed |= !reader->frames.count && !sample->is_in_runtime;
}

bool sample_reader_next(struct sample_reader *reader, struct sample *sample)
{
    if (reader->rows.at == reader->rows.end)
        return false;
    const struct samples_head *head = &reader->block->head;
    reader->tick += scan_up_to(&reader->rows, head->last_tick - reader->tick);
    *sample = (struct sample){reader->tick, (uint32_t)head->period_ns, .file = "", .is_cut = true};
    if (reader->has_stacks) {
        scan_stack(reader, sample);
    } else {
        reader->frames.count = 0;
        scan_frame(reader);
    }
    sample->frames = reader->frames.items;
    sample->depth = reader->frames.count;
    if (!reader->rows.failed)
        return true;
    reader->rows.at = reader->rows.end;
    store_add_damage(reader->trace, reader->block->body.file);
    return false;
}

void sample_reader_free(struct sample_reader *reader)
{
    body_reader_free(&reader->body);
    free(reader->frames.items);
    free(reader->files.items);
}
