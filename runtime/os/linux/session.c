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

/* The thread's own record, which the program's stray writes to shared memory cannot reach. */
struct session_stream {
    struct slot *slot;
    uint32_t published;
    uint32_t owned; /* the last `owned` chunks published are all different, and all it has */
    uint16_t queue[THREAD_CHUNKS];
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
    *stream = (struct session_stream){0};
    for (unsigned tries = 0; !is_closed() && !(stream->slot = claim_slot(owner)); tries++)
        if (!await_reaping(tries))
            break;
    return stream->slot != NULL;
}

static bool claim_chunk(const struct slot *slot, uint32_t from, uint32_t to, uint32_t *chunk)
{
    uint16_t owner = (uint16_t)(slot - session->slots + 1);
    for (*chunk = from; *chunk < to; ++*chunk) {
        _Atomic uint16_t *entry = &session->chunk_owners[*chunk];
        if (!*entry && atomic_compare_exchange_strong(entry, &(uint16_t){0}, owner)) {
            raise_to(&session->chunks_used, *chunk + 1);
            return true;
        }
    }
    return false;
}

static bool claim_own_chunk(const struct slot *slot, uint32_t *chunk)
{
    for (unsigned tries = 0; !claim_chunk(slot, SESSION_SPARE_CHUNKS, pool_chunks, chunk); tries++)
        if (!await_reaping(tries))
            return false;
    return true;
}

/* Its oldest chunk if the recorder is done with that, or else a spare one, or else it waits. */
static bool find_chunk(struct thread *thread, uint32_t *chunk)
{
    struct session_stream *stream = stream_of(thread);
    struct slot *slot = stream->slot;
    if (stream->owned < THREAD_OWN_CHUNKS) {
        stream->owned++;
        return claim_own_chunk(slot, chunk);
    }
    uint32_t oldest = stream->published - stream->owned;
    for (uint32_t consumed; !is_closed();) {
        if ((int32_t)((consumed = slot->consumed) - oldest) > 0) {
            *chunk = stream->queue[oldest % THREAD_CHUNKS];
            return true;
        }
        if (stream->owned < THREAD_CHUNKS && claim_chunk(slot, 0, SESSION_SPARE_CHUNKS, chunk)) {
            stream->owned++;
            return true;
        }
        thread->has_waited = true;
        slot->is_waiting = 1;
        await_change(&slot->consumed, consumed);
    }
    return false;
}

static bool take_chunk(struct thread *thread, struct chunk *chunk)
{
    struct session_stream *stream = stream_of(thread);
    uint32_t index;
    if (!find_chunk(thread, &index))
        return false;
    stream->queue[stream->published % THREAD_CHUNKS] = (uint16_t)index;
    *chunk = (struct chunk){(uintptr_t)pool, (uint64_t *)(pool + (size_t)index * CHUNK_BYTES),
                            CHUNK_WORDS};
    return true;
}

static void publish_chunk(struct thread *thread)
{
    struct session_stream *stream = stream_of(thread);
    uint32_t at = stream->published++ % THREAD_CHUNKS;
    stream->slot->queue[at] = stream->queue[at];
    stream->slot->published = stream->published;
    if (session->is_asleep && atomic_exchange(&session->is_asleep, 0))
        ring_doorbell();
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
        .thread_exits = thread_exits,
        .await_switches = await_switches,
        .expect_reply = expect_reply,
        .await_reply = await_reply,
    };
    return &sink;
}
