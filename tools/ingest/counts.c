/* What a thread has in count mode, in place of events. */
#include "ingest/stream.h"

bool stream_add_counts(struct stream *stream, uint64_t first_id, const volatile uint64_t *counts,
                       size_t count)
{
    size_t before = stream->counts.count;
    for (size_t i = 0; i < count; i++) {
        struct trace_count row = {.calls = counts[i]};
        if (!row.calls)
            continue;
        if (stream_find_function(stream, first_id + i, &row.function) != STEP_DONE) {
            stream->counts.count = before;
            return false;
        }
        *ARRAY_ADD(stream->counts) = row;
    }
    return true;
}

void counts_write(struct stream *stream)
{
    struct bytes head = {0}, body = {0};
    uint64_t calls = 0;
    for (size_t i = 0; i < stream->counts.count; i++) {
        bytes_add_number(&body, stream->counts.items[i].function);
        bytes_add_number(&body, stream->counts.items[i].calls);
        calls += stream->counts.items[i].calls;
    }
    format_add_identity(&head, &stream->encoder.identity);
    bytes_add_number(&head, body.count);
    struct writer_part part = {body.items, body.count, false};
    writer_block(stream->ingest->group.writer, BLOCK_COUNTS, &head, &part, 1, calls);
    free(head.items);
    free(body.items);
}
