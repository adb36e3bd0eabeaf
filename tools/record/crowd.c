#include "record/crowd.h"

/* Waking the crew pays once the threads other than the busiest are this many chunks ahead. */
enum { LEAST_CHUNKS = THREAD_CHUNKS / 2 };

/* Lists the slots that have full chunks waiting. False if one thread would do as well as many. */
static bool gather(struct crowd *crowd, uint32_t slots_used)
{
    size_t all = 0, most = 0;
    crowd->slots.count = 0;
    for (uint32_t i = 0; i < slots_used; i++) {
        const struct reader *reader = &crowd->readers[i];
        const struct slot *slot = &crowd->shared->session->slots[i];
        if (!reader->stream || reader->is_gone)
            continue;
        uint32_t published = slot->published - reader->consumed;
        size_t chunks = MAX(published, 1) - 1 +
                        (size_t)(slot->tapes_ended - reader->tapes_consumed) * TAPE_CHUNKS;
        if (chunks)
            *ARRAY_ADD(crowd->slots) = i;
        all += chunks;
        most = MAX(most, chunks);
    }
    return all - most >= LEAST_CHUNKS;
}

static void read_one(void *context, size_t index)
{
    const struct crowd *crowd = context;
    uint32_t slot = crowd->slots.items[index];
    struct reader *reader = &crowd->readers[slot];
    reader->was_read = reader_read(reader, &crowd->shared->session->slots[slot], crowd->shared,
                                   crowd->ingest, crowd->wants_all);
}

static bool keep_pulse(void *context)
{
    return writer_pulse(((const struct crowd *)context)->writer);
}

static uint32_t chunks_taken(const struct crowd *crowd)
{
    uint32_t taken = 0;
    for (size_t i = 0; i < crowd->slots.count; i++)
        taken += reader_chunks_taken(&crowd->readers[crowd->slots.items[i]]);
    return taken;
}

size_t crowd_read(struct crowd *crowd, uint32_t slots_used, bool wants_all)
{
    if (!crowd->crew || !gather(crowd, slots_used))
        return 0;
    uint32_t before = chunks_taken(crowd);
    crowd->wants_all = wants_all;
    ingest_begin_apart(crowd->ingest);
    crew_run(crowd->crew, &(struct crew_work){read_one, crowd->slots.count, keep_pulse, crowd});
    ingest_end_apart(crowd->ingest);
    return chunks_taken(crowd) - before;
}

void crowd_free(struct crowd *crowd)
{
    crew_close(crowd->crew);
    free(crowd->slots.items);
}
