#include "pool.h"

#include <stdatomic.h>

#include "os.h"
#include "session.h"

/* How long to wait for the recorder to free what dead threads held, in pauses of up to 1 ms. */
enum { PATIENCE = 3000 };

/* Chunks, or tapes, that a thread uses in turn. */
struct ring {
    uint32_t most, width; /* how many it may own, and the chunks in each */
    uint32_t taken;
    uint32_t owned; /* the last `owned` chunks taken are all different, and all it has */
    uint16_t queue[THREAD_CHUNKS];
};

/* The thread's own record, which the program's stray writes to shared memory cannot reach. */
struct session_stream {
    struct slot *slot;
    struct ring chunks, tapes;
};
_Static_assert(sizeof(struct session_stream) <= sizeof(((struct stream *)0)->sink_state), "size");
_Static_assert(COUNTER_PAGE == COUNTER_PAGE_SIZE, "the recorder reads the counters");

// NOLINTNEXTLINE(misc-redundant-expression): two headers say it
_Static_assert(COUNTER_STRIDE == CHUNK_BYTES, "a page of counters has a chunk to itself");

static struct session_stream *stream_of(struct thread *thread)
{
    return (struct session_stream *)thread->stream.sink_state;
}

static struct session *shared_of(const struct thread *thread)
{
    return session_of(thread->recording)->session;
}

struct slot *pool_slot(struct thread *thread)
{
    return stream_of(thread)->slot;
}

static void raise_to(_Atomic uint32_t *word, uint32_t least)
{
    for (uint32_t seen = *word; seen < least && !atomic_compare_exchange_weak(word, &seen, least);)
        continue;
}

static struct slot *claim_slot(const struct thread *thread, uint64_t owner)
{
    struct session *session = shared_of(thread);
    for (uint32_t i = 0; i < SESSION_THREADS; i++) {
        struct slot *slot = &session->slots[i];
        if (!slot->owner && atomic_compare_exchange_strong(&slot->owner, &(uint64_t){0}, owner)) {
            slot->process = thread->stream.process;
            slot->pid_namespace = session_of(thread->recording)->pid_namespace;
            raise_to(&session->slots_used, i + 1);
            return slot;
        }
    }
    return NULL;
}

/* For when slots or chunks have run out. Returns false once it is no use. */
static bool await_reaping(const struct thread *thread, unsigned tries)
{
    struct session *session = shared_of(thread);
    if (tries == PATIENCE)
        session->losses |= LOSS_THREADS;
    if (session_is_closed(thread->recording) || (session->losses & LOSS_THREADS))
        return false;
    session_ring_doorbell(session);
    os_pause(tries);
    return true;
}

bool pool_open_stream(struct thread *thread)
{
    uint64_t owner = (uint64_t)this_process->pid << 32 | thread->tid |
                     (session_of(thread->recording)->recorder_sees_ids ? 0 : SLOT_UNSEEN);
    struct session_stream *stream = stream_of(thread);
    *stream = (struct session_stream){.chunks = {.most = THREAD_CHUNKS, .width = 1},
                                      .tapes = {.most = THREAD_TAPES, .width = TAPE_CHUNKS}};
    for (unsigned tries = 0;
         !session_is_closed(thread->recording) && !(stream->slot = claim_slot(thread, owner));
         tries++)
        if (!await_reaping(thread, tries))
            break;
    return stream->slot != NULL;
}

/* Claims `count` chunks in a row, and gives the first. */
static bool claim_chunks(struct thread *thread, uint32_t from, uint32_t to, uint32_t count,
                         uint32_t *chunk)
{
    struct session *session = shared_of(thread);
    uint16_t owner = (uint16_t)(pool_slot(thread) - session->slots + 1);
    for (*chunk = from; *chunk + count <= to; *chunk += count) {
        _Atomic uint16_t *entries = &session->chunk_owners[*chunk];
        uint32_t held = 0;
        while (held < count && !entries[held] &&
               atomic_compare_exchange_strong(&entries[held], &(uint16_t){0}, owner))
            held++;
        if (held == count) {
            raise_to(&session->chunks_used, *chunk + count);
            return true;
        }
        while (held)
            entries[--held] = 0;
    }
    return false;
}

static bool claim_own_chunk(struct thread *thread, uint32_t *chunk)
{
    uint32_t pool_chunks = session_of(thread->recording)->pool_chunks;
    for (unsigned tries = 0; !claim_chunks(thread, SESSION_SPARE_CHUNKS, pool_chunks, 1, chunk);
         tries++)
        if (!await_reaping(thread, tries))
            return false;
    return true;
}

/* Its oldest chunk if the recorder is done with that, or else a spare one, or else it waits. */
static bool turn_ring(struct thread *thread, struct ring *ring, _Atomic uint32_t *consumed,
                      uint32_t *chunk)
{
    struct slot *slot = pool_slot(thread);
    uint32_t oldest = ring->taken - ring->owned;
    for (uint32_t seen; !session_is_closed(thread->recording);) {
        if ((int32_t)((seen = *consumed) - oldest) > 0) {
            *chunk = ring->queue[oldest % THREAD_CHUNKS];
            return true;
        }
        if (ring->owned < ring->most &&
            claim_chunks(thread, 0, SESSION_SPARE_CHUNKS, ring->width, chunk)) {
            ring->owned++;
            return true;
        }
        thread->stream.has_waited = true;
        slot->is_waiting = 1;
        session_await_change(shared_of(thread), consumed, seen);
    }
    return false;
}

static char *chunk_at(const struct thread *thread, uint32_t chunk)
{
    return session_of(thread->recording)->pool + (size_t)chunk * CHUNK_BYTES;
}

static void *use_chunk(const struct thread *thread, struct ring *ring, uint32_t chunk)
{
    ring->queue[ring->taken++ % THREAD_CHUNKS] = (uint16_t)chunk;
    ring->owned += !ring->owned;
    return chunk_at(thread, chunk);
}

bool pool_take_chunk(struct thread *thread, struct chunk *chunk)
{
    struct session_stream *stream = stream_of(thread);
    struct ring *ring = &stream->chunks;
    uint32_t index;
    if (ring->owned ? !turn_ring(thread, ring, &stream->slot->consumed, &index)
                    : !claim_own_chunk(thread, &index))
        return false;
    *chunk =
        (struct chunk){(uintptr_t)chunk_at(thread, 0), use_chunk(thread, ring, index), CHUNK_WORDS};
    return true;
}

static void wake_recorder(struct session *session)
{
    if (session->is_asleep && atomic_exchange(&session->is_asleep, 0))
        session_ring_doorbell(session);
}

void pool_publish_chunk(struct thread *thread)
{
    struct session_stream *stream = stream_of(thread);
    uint32_t at = (stream->chunks.taken - 1) % THREAD_CHUNKS;
    stream->slot->queue[at] = stream->chunks.queue[at];
    stream->slot->published = stream->chunks.taken;
    wake_recorder(shared_of(thread));
}

/* A first tape comes from the lower half of the pool, which leaves every thread its first chunk. */
struct tape *pool_take_tape(struct thread *thread, uint32_t *chunk)
{
    struct session_stream *stream = stream_of(thread);
    struct ring *ring = &stream->tapes;
    stream->slot->tapes_ended = ring->taken;
    wake_recorder(shared_of(thread));
    if (thread->stream.shares_tape)
        ring->owned = 0;
    thread->stream.shares_tape = false;
    bool is_taken = ring->owned ? turn_ring(thread, ring, &stream->slot->tapes_consumed, chunk)
                                : claim_chunks(thread, SESSION_SPARE_CHUNKS,
                                               session_of(thread->recording)->pool_chunks / 2,
                                               TAPE_CHUNKS, chunk);
    return is_taken ? use_chunk(thread, ring, *chunk) : NULL;
}

/* Pages that may be refused come from an eighth of the pool, where they need no clearing: a thread
 * touches only those that it uses. */
uint64_t *pool_take_counters(struct thread *thread, uint32_t pages, bool may_refuse,
                             uint32_t *chunk)
{
    uint32_t all = session_of(thread->recording)->pool_chunks, end = SESSION_DIRTY_CHUNKS + all / 8;
    if (may_refuse ? end > all || !claim_chunks(thread, SESSION_DIRTY_CHUNKS, end, pages, chunk)
                   : !claim_own_chunk(thread, chunk))
        return NULL;
    for (uint32_t i = 0; i < pages; i++) {
        struct counter_chunk *counters = (void *)chunk_at(thread, *chunk + i);
        if (*chunk + i < SESSION_DIRTY_CHUNKS)
            memset(counters, 0, sizeof *counters);
        counters->front_guard = counters->back_guard = COUNTER_GUARD;
    }
    return ((struct counter_chunk *)chunk_at(thread, *chunk))->counts;
}

void *pool_borrow_chunk(struct thread *thread, uint32_t *chunk)
{
    return claim_own_chunk(thread, chunk) ? chunk_at(thread, *chunk) : NULL;
}

void pool_return_chunk(struct thread *thread, uint32_t chunk)
{
    memset(chunk_at(thread, chunk), 0, CHUNK_BYTES);
    shared_of(thread)->chunk_owners[chunk] = 0;
}
