#include "trace/store.h"

#include <string.h>

void store_add_problem(struct trace *trace, uint32_t file, const char *sentence)
{
    struct trace_file *about = &trace->files.items[file];
    pthread_mutex_lock(&trace->store->lock);
    trace->complete = false;
    const char *text = function_table_text(&trace->store->table, sentence);
    if (!about->problems.count ||
        strcmp(about->problems.items[about->problems.count - 1], text) != 0)
        *ARRAY_ADD(about->problems) = text;
    pthread_mutex_unlock(&trace->store->lock);
}

void store_add_damage(struct trace *trace, uint32_t file)
{
    store_add_problem(trace, file, "The file is damaged, and the calls in that part are missing.");
}

static bool read_at(FILE *file, const struct stored_body *body, uint8_t *to)
{
    return file && fseeko(file, (off_t)body->offset, SEEK_SET) == 0 &&
           fread(to, 1, body->size, file) == body->size;
}

static bool read_packed(struct trace *trace, struct body_reader *reader,
                        const struct stored_body *body)
{
    ARRAY_RESERVE(reader->packed, body->size);
    FILE *converted = trace->store->files.items[body->file].converted;
    if (converted) {
        pthread_mutex_lock(&trace->store->lock);
        bool was_read = read_at(converted, body, reader->packed.items);
        pthread_mutex_unlock(&trace->store->lock);
        return was_read;
    }
    if (!reader->file || reader->file_index != body->file) {
        if (reader->file)
            fclose(reader->file);
        reader->file = fopen(trace->files.items[body->file].path, "rb");
        reader->file_index = body->file;
    }
    return read_at(reader->file, body, reader->packed.items);
}

bool store_check_body(struct trace *trace, struct body_reader *reader,
                      const struct stored_body *body)
{
    if (read_packed(trace, reader, body) &&
        format_hashes_match(XXH3_64bits(reader->packed.items, body->size), body->hash))
        return true;
    store_add_damage(trace, body->file);
    return false;
}

bool store_read_body(struct trace *trace, struct body_reader *reader,
                     const struct stored_body *body, uint64_t plain_size)
{
    if (!store_check_body(trace, reader, body))
        return false;
    /* zstd cannot pack more than 128 KiB into a block of four bytes. */
    if (plain_size <= MIN(FORMAT_BLOCK_BYTES_LIMIT, (uint64_t)body->size << 15)) {
        if (!reader->decompressor)
            reader->decompressor = memory_checked(ZSTD_createDCtx());
        ARRAY_RESERVE(reader->plain, plain_size);
        reader->plain.count = plain_size;
        if (ZSTD_decompressDCtx(reader->decompressor, reader->plain.items, plain_size,
                                reader->packed.items, body->size) == plain_size)
            return true;
    }
    store_add_damage(trace, body->file);
    return false;
}

bool store_read_counts(struct trace *trace, struct body_reader *reader,
                       const struct stored_counts *counts,
                       void (*visit)(void *context, const struct trace_count_span *span),
                       void *context)
{
    if (!store_read_body(trace, reader, &counts->body, counts->head.size))
        return false;
    const struct stored_file *file = &trace->store->files.items[counts->body.file];
    uint64_t start_ns = trace->files.items[counts->body.file].start_ns;
    struct trace_count_span span = {
        .thread = counts->thread,
        .start_ns = start_ns + store_tick_time(file, counts->head.from_tick),
        .end_ns = start_ns + store_tick_time(file, counts->head.to_tick),
    };
    struct scanner rows = {reader->plain.items, reader->plain.items + counts->head.size, false};
    while (rows.at < rows.end) {
        if (!store_scan_function(file, &rows, &span.count.function))
            return false;
        span.count.calls = scan_number(&rows);
        if (span.count.calls)
            visit(context, &span);
    }
    return !rows.failed;
}

void body_reader_free(struct body_reader *reader)
{
    if (reader->file)
        fclose(reader->file);
    ZSTD_freeDCtx(reader->decompressor);
    free(reader->packed.items);
    free(reader->plain.items);
}
