/* Reads one thread's chunks and tapes into its stream, and hands them back. */
#ifndef FTRACE_RECORD_READER_H
#define FTRACE_RECORD_READER_H

#include "record/counters.h"
#include "record/lookout.h"
#include "record/silence.h"

/* What the recorder knows of a slot, apart from what the slot says. */
struct reader {
    struct stream *stream; /* NULL while the slot is free */
    struct watched thread;
    uint32_t process, consumed, tapes_consumed;
    size_t position;
    bool is_gone, is_stalled, has_lingered;
    bool was_read; /* with the crowd, in this pass */
    struct life *life;
    struct silence silence;
    struct waiter waiter;
    struct counters counters;
    uint64_t counted_at; /* how many words it had logged when they were last taken */
    unsigned counter_tries;
};

/* NULL if the pool has no such chunk. */
static inline void *reader_chunk(const struct shared *shared, uint64_t index)
{
    return index < shared->pool_chunks ? shared->pool + index * CHUNK_BYTES : NULL;
}

/* And tapes. */
static inline uint32_t reader_chunks_taken(const struct reader *reader)
{
    return reader->consumed + reader->tapes_consumed;
}

/* False if it stalled, and must come again. Reading where a thread is writing slows it, so that
 * waits for `wants_all`. */
bool reader_read(struct reader *reader, struct slot *slot, const struct shared *shared,
                 struct ingest *ingest, bool wants_all);
void reader_release_tape(struct reader *reader, struct slot *slot);

#endif
