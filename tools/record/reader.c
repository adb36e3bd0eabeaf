#include "record/reader.h"

#include <stdatomic.h>

static void hand_back(struct slot *slot, _Atomic uint32_t *consumed, uint32_t count)
{
    *consumed = count;
    if (slot->is_waiting && atomic_exchange(&slot->is_waiting, 0)) {
        shared_wake(&slot->consumed);
        shared_wake(&slot->tapes_consumed);
    }
}

void reader_release_tape(struct reader *reader, struct slot *slot)
{
    hand_back(slot, &slot->tapes_consumed, ++reader->tapes_consumed);
}

static bool read_chunks(struct reader *reader, struct slot *slot, const struct shared *shared,
                        struct ingest *ingest, bool to_the_end)
{
    uint32_t published = slot->published;
    if (published - reader->consumed > THREAD_CHUNKS || slot->owner != reader->thread.owner ||
        slot->consumed != reader->consumed || slot->tapes_consumed != reader->tapes_consumed) {
        ingest_damage(ingest);
        return true;
    }
    while (published - reader->consumed > (to_the_end ? 0 : 1)) {
        const volatile uint64_t *words =
            reader_chunk(shared, slot->queue[reader->consumed % THREAD_CHUNKS]);
        enum stream_status status =
            words ? stream_feed(reader->stream, words, CHUNK_WORDS, &reader->position)
                  : STREAM_BROKEN;
        /* A thread ends one chunk before it publishes the next. */
        if (status == STREAM_BROKEN ||
            (status == STREAM_DRAINED && published - reader->consumed > 1))
            ingest_damage(ingest);
        if (status != STREAM_CHUNK_END)
            return status != STREAM_STALLED;
        reader->position = 0;
        hand_back(slot, &slot->consumed, ++reader->consumed);
    }
    return true;
}

bool reader_read(struct reader *reader, struct slot *slot, const struct shared *shared,
                 struct ingest *ingest, bool wants_all)
{
    bool to_the_end = wants_all || slot->is_waiting || slot->tapes_ended != reader->tapes_consumed;
    if (!read_chunks(reader, slot, shared, ingest, to_the_end))
        return false;
    uint64_t tape_end = wants_all ? stream_tape_end(reader->stream) : 0;
    return !tape_end || (read_chunks(reader, slot, shared, ingest, true) &&
                         stream_feed_tape(reader->stream, tape_end));
}
