#include "ingest/apart.h"

#include "ingest/state.h"

void ingest_begin_apart(struct ingest *ingest)
{
    value_writer_write_keys(&ingest->group.keys, ingest->group.writer);
    ingest->is_apart = true;
}

void ingest_end_apart(struct ingest *ingest)
{
    ingest->is_apart = false;
    for (struct stream *stream = ingest->streams; stream; stream = stream->next)
        stream_share_news(stream);
}

bool apart_may_take(uint64_t word)
{
    if (word & 3)
        return true;
    switch (low_bits(word >> 3, 5)) {
    case NOTE_TIME:
    case NOTE_OFF_CPU:
    case NOTE_OVERHEAD:
    case NOTE_WAITED:
    case NOTE_CLOCK:
    case NOTE_HOOK_COST:
    case NOTE_MARK:
    case NOTE_ARGUMENT:
    case NOTE_VALUE:
    case NOTE_TAPE:
    case NOTE_TAPE_AT:
    case NOTE_REENTER:
    case NOTE_LAND:
    case NOTE_CATCH:
    case NOTE_ARRIVE:
        return true;
    case NOTE_SITE: {
        uint64_t kind = low_bits(word >> 8, NOTE_TIMED_VALUE_BITS) >> 32;
        return kind == NOTE_SITE_UNWIND || kind == NOTE_SITE_TAIL;
    }
    default:
        return false;
    }
}
