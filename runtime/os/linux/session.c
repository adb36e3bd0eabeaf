/* The sink that is a recorder, as the traced process sees it. */
#include <fcntl.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "arch.h"
#include "os.h"
#include "session_layout.h"
#include "sink.h"

/* How long to wait for the recorder to free what dead threads held, in pauses of up to 1 ms. */
enum { PATIENCE = 3000 };

static struct sink sink;
static struct session *session;
static char *pool;
static uint32_t pool_chunks;
static bool has_given_up;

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
_Static_assert(sizeof(struct session_stream) <= sizeof(((struct thread *)0)->sink_state), "size");
_Static_assert(COUNTER_PAGE == COUNTER_PAGE_SIZE, "the recorder reads the counters");

static struct session_stream *stream_of(struct thread *thread)
{
    return (struct session_stream *)thread->sink_state;
}

static bool is_closed(void)
{
    /* A robust mutex begins with its futex: the owner's id, until the owner dies. */
    uint32_t futex = *(volatile uint32_t *)&session->recorder_alive;
    if (!pool || session->is_closed || !(futex & FUTEX_TID_MASK) || (futex & FUTEX_OWNER_DIED) ||
        session->magic != SESSION_MAGIC || session->end_magic != SESSION_MAGIC)
        has_given_up = true;
    if (has_given_up && !session->is_closed)
        session->losses |= LOSS_MEMORY;
    return has_given_up;
}

static void lose(uint32_t losses)
{
    session->losses |= losses;
}

static void ring_doorbell(void)
{
    session->doorbell++;
    LINUX_CALL(futex, &session->doorbell, FUTEX_WAKE, 1);
}

/* Returns when the word has changed, or soon. */
static void await_change(_Atomic uint32_t *word, uint32_t seen)
{
    struct timespec time = {0, 20000000};
    ring_doorbell();
    LINUX_CALL(futex, word, FUTEX_WAIT, seen, &time);
}

static void raise_to(_Atomic uint32_t *word, uint32_t least)
{
    for (uint32_t seen = *word; seen < least && !atomic_compare_exchange_weak(word, &seen, least);)
        continue;
}

static bool is_seen;

static uint32_t new_process(void)
{
    struct stat status = {0};
    is_seen = LINUX_CALL(newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0) == 0 &&
              status.st_ino == session->pid_namespace;
    return ++session->processes;
}

static struct slot *claim_slot(uint64_t owner)
{
    for (uint32_t i = 0; i < SESSION_THREADS; i++) {
        struct slot *slot = &session->slots[i];
        if (!slot->owner && atomic_compare_exchange_strong(&slot->owner, &(uint64_t){0}, owner)) {
            slot->process = this_process->serial;
            raise_to(&session->slots_used, i + 1);
            return slot;
        }
    }
    return NULL;
}

/* For when slots or chunks have run out. Returns false once it is no use. */
static bool await_reaping(unsigned tries)
{
    if (tries == PATIENCE)
        lose(LOSS_THREADS);
    if (is_closed() || (session->losses & LOSS_THREADS))
        return false;
    ring_doorbell();
    os_pause(tries);
    return true;
}

static bool open_stream(struct thread *thread)
{
    uint64_t owner = (uint64_t)this_process->pid << 32 | thread->tid | (is_seen ? 0 : SLOT_UNSEEN);
    struct session_stream *stream = stream_of(thread);
    *stream = (struct session_stream){.chunks = {.most = THREAD_CHUNKS, .width = 1},
                                      .tapes = {.most = THREAD_TAPES, .width = TAPE_CHUNKS}};
    for (unsigned tries = 0; !is_closed() && !(stream->slot = claim_slot(owner)); tries++)
        if (!await_reaping(tries))
            break;
    return stream->slot != NULL;
}

/* Claims `count` chunks in a row, and gives the first. */
static bool claim_chunks(const struct slot *slot, uint32_t from, uint32_t to, uint32_t count,
                         uint32_t *chunk)
{
    uint16_t owner = (uint16_t)(slot - session->slots + 1);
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

static bool claim_own_chunk(const struct slot *slot, uint32_t *chunk)
{
    for (unsigned tries = 0; !claim_chunks(slot, SESSION_SPARE_CHUNKS, pool_chunks, 1, chunk);
         tries++)
        if (!await_reaping(tries))
            return false;
    return true;
}

/* Its oldest chunk if the recorder is done with that, or else a spare one, or else it waits. */
static bool turn_ring(struct thread *thread, struct ring *ring, _Atomic uint32_t *consumed,
                      uint32_t *chunk)
{
    struct slot *slot = stream_of(thread)->slot;
    uint32_t oldest = ring->taken - ring->owned;
    for (uint32_t seen; !is_closed();) {
        if ((int32_t)((seen = *consumed) - oldest) > 0) {
            *chunk = ring->queue[oldest % THREAD_CHUNKS];
            return true;
        }
        if (ring->owned < ring->most &&
            claim_chunks(slot, 0, SESSION_SPARE_CHUNKS, ring->width, chunk)) {
            ring->owned++;
            return true;
        }
        thread->has_waited = true;
        slot->is_waiting = 1;
        await_change(consumed, seen);
    }
    return false;
}

static void *use_chunk(struct ring *ring, uint32_t chunk)
{
    ring->queue[ring->taken++ % THREAD_CHUNKS] = (uint16_t)chunk;
    ring->owned += !ring->owned;
    return pool + (size_t)chunk * CHUNK_BYTES;
}

static bool take_chunk(struct thread *thread, struct chunk *chunk)
{
    struct session_stream *stream = stream_of(thread);
    struct ring *ring = &stream->chunks;
    uint32_t index;
    if (ring->owned ? !turn_ring(thread, ring, &stream->slot->consumed, &index)
                    : !claim_own_chunk(stream->slot, &index))
        return false;
    *chunk = (struct chunk){(uintptr_t)pool, use_chunk(ring, index), CHUNK_WORDS};
    return true;
}

static void wake_recorder(void)
{
    if (session->is_asleep && atomic_exchange(&session->is_asleep, 0))
        ring_doorbell();
}

static void publish_chunk(struct thread *thread)
{
    struct session_stream *stream = stream_of(thread);
    uint32_t at = (stream->chunks.taken - 1) % THREAD_CHUNKS;
    stream->slot->queue[at] = stream->chunks.queue[at];
    stream->slot->published = stream->chunks.taken;
    wake_recorder();
}

/* A first tape comes from the lower half of the pool, which leaves every thread its first chunk. */
static struct tape *take_tape(struct thread *thread, uint32_t *chunk)
{
    struct session_stream *stream = stream_of(thread);
    struct ring *ring = &stream->tapes;
    stream->slot->tapes_ended = ring->taken;
    wake_recorder();
    if (thread->shares_tape)
        ring->owned = 0;
    thread->shares_tape = false;
    bool is_taken = ring->owned ? turn_ring(thread, ring, &stream->slot->tapes_consumed, chunk)
                                : claim_chunks(stream->slot, SESSION_SPARE_CHUNKS, pool_chunks / 2,
                                               TAPE_CHUNKS, chunk);
    return is_taken ? use_chunk(ring, *chunk) : NULL;
}

static uint64_t *take_counters(struct thread *thread, uint32_t *chunk)
{
    if (!claim_own_chunk(stream_of(thread)->slot, chunk))
        return NULL;
    struct counter_chunk *counters = (void *)(pool + (size_t)*chunk * CHUNK_BYTES);
    memset(counters, 0, sizeof *counters);
    counters->front_guard = counters->back_guard = COUNTER_GUARD;
    return counters->counts;
}

static void thread_exits(struct thread *thread)
{
    stream_of(thread)->slot->is_exiting = 1;
}

static void await_switches(void)
{
    atomic_thread_fence(memory_order_seq_cst);
    for (unsigned tries = 0; session->is_switching && !is_closed(); tries++)
        os_pause(tries);
}

static void expect_reply(struct thread *thread)
{
    stream_of(thread)->slot->reply = REPLY_PENDING;
}

static bool await_reply(struct thread *thread)
{
    struct slot *slot = stream_of(thread)->slot;
    while (slot->reply == REPLY_PENDING && !is_closed())
        await_change(&slot->reply, REPLY_PENDING);
    return slot->reply == REPLY_DONE;
}

static bool excludes(const char *name, const char *short_name)
{
    bool has_includes = false, is_included = false;
    const char *filter = session->filters, *end = filter + sizeof session->filters;
    for (size_t length; (length = strnlen(filter, (size_t)(end - filter))) && filter + length < end;
         filter += length + 1) {
        bool is_match = session_filter_matches(filter + 1, name, short_name);
        if (*filter == '-' && is_match)
            return true;
        has_includes |= *filter == '+';
        is_included |= is_match;
    }
    return has_includes && !is_included;
}

static void *attach(long id, size_t size)
{
    void *memory = linux_mapped(LINUX_CALL(shmat, id, 0, 0));
    if (memory)
        LINUX_CALL(madvise, memory, size, MADV_DONTDUMP);
    return memory;
}

const struct sink *os_join_recorder(void)
{
    /* The id, and a nonce, since a process may outlive its recorder and the id be reused. */
    const char *setting = os_setting(SESSION_VARIABLE);
    char *nonce;
    session = setting ? attach(strtol(setting, &nonce, 10), sizeof *session) : NULL;
    if (!session)
        return NULL;
    if (session->magic != SESSION_MAGIC || session->nonce != strtoull(nonce, NULL, 16)) {
        LINUX_CALL(shmdt, session);
        return NULL;
    }
    if (session->clock != EVENT_CLOCK_MONOTONIC &&
        memcmp(session->arch, ARCH_NAME, sizeof ARCH_NAME) != 0) {
        lose(LOSS_FOREIGN_CLOCK);
        LINUX_CALL(shmdt, session);
        return NULL;
    }
    pool_chunks = session->pool_chunks < SESSION_CHUNKS ? session->pool_chunks : SESSION_CHUNKS;
    pool = attach(session->pool_id, (size_t)pool_chunks * CHUNK_BYTES);
    sink = (struct sink){
        .clock = session->clock <= EVENT_CLOCK_SAMPLED ? session->clock : EVENT_CLOCK_CYCLES,
        .counts_only = session->counts_only,
        .starts_paused = session->starts_paused,
        .wants_code = session->wants_code,
        .new_process = new_process,
        .open_stream = open_stream,
        .take_chunk = take_chunk,
        .publish_chunk = publish_chunk,
        .is_closed = is_closed,
        .lose = lose,
        .sampled_clock = &session->sampled_clock,
        .toggles = &session->toggles,
        .excludes = *session->filters ? excludes : NULL,
        .take_counters = take_counters,
        .take_tape = session->reads_tapes ? take_tape : NULL,
        .thread_exits = thread_exits,
        .await_switches = await_switches,
        .expect_reply = expect_reply,
        .await_reply = await_reply,
    };
    return &sink;
}
