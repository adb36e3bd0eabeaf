#include "ingest/counts.h"

#include "ingest/state.h"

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

void stream_write_counts(struct stream *stream, uint64_t tick)
{
    tick = MAX(tick, stream->counted_tick);
    if (stream->counts.count)
        encoder_counts(&stream->encoder, stream->counts.items, stream->counts.count,
                       stream->counted_tick, tick);
    stream->counts.count = 0;
    stream->counted_tick = tick;
}
