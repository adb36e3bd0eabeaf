/* Plays two threads that write to a recorder's shared memory, as the input directs: any words, on
 * chunks, tapes and counters, with stray writes among them. Whatever the drain and the ingest make
 * of that must be a file that replays without damage. */
#include <sys/mman.h>
#include <unistd.h>

#include "record/blockage.h"
#include "record/census.h"
#include "record/drain.h"
#include "record/vitals.h"
#include "replay/replay.h"

/* Each thread has two chunks, one of counters, and a tape. */
enum { THREADS = 2, FUNCTIONS = 8, COUNTERS_AT = 2, TAPE_AT = 3, CHUNKS_EACH = 3 + TAPE_CHUNKS };

/* The top byte of each word of the input. Any other logs the word. */
enum move {
    TAPE_EVENT,
    TAPE_NOTE,
    TAPE_TURN,
    CHUNK_TURN,
    COUNT,
    PASS,
    DIE,
    STRAY_WRITE,
    BLOB,
    MOVES
};

struct thread {
    struct slot *slot;
    uint32_t first_chunk;
    uint64_t *words;
    size_t used, tapes, tape_used;
    bool has_tape, has_counters, is_gone;
};

static struct shared shared;
static struct thread threads[THREADS];

/* These stand in for the kernel. */
bool census_is_gone(struct census *census, const struct shared *unused, struct watched *thread)
{
    (void)census;
    (void)unused;
    return threads[thread->owner % THREADS].is_gone;
}
void census_expire(struct census *census)
{
    (void)census;
}
void census_free(struct census *census)
{
    (void)census;
}
bool vitals_of_thread(const struct shared *unused, uint32_t pid, uint32_t tid, const char *name,
                      struct thread_vitals *vitals)
{
    (void)unused, (void)pid, (void)name;
    *vitals = (struct thread_vitals){.has_left = threads[tid % THREADS].is_gone};
    return true;
}
process_handle vitals_open(uint32_t pid)
{
    return pid;
}
bool vitals_has_ended(process_handle handle)
{
    (void)handle;
    return threads[0].is_gone && threads[1].is_gone;
}
bool vitals_status(process_handle handle, uint32_t pid, int *status)
{
    (void)handle, (void)pid;
    *status = 0;
    return true;
}
void vitals_close(process_handle handle)
{
    (void)handle;
}
bool vitals_is_crash(int status)
{
    return status < 0;
}
bool blockage_find(uint32_t tid, struct blockage *blockage)
{
    *blockage = (struct blockage){"futex", .other = tid ^ 1, .is_mutex = true};
    return true;
}
bool blockage_has_thread(uint32_t tid, uint32_t other)
{
    return tid != other;
}

static void *chunk_of(const struct thread *thread, uint32_t which)
{
    return shared.pool + (size_t)(thread->first_chunk + which) * CHUNK_BYTES;
}

static void end_stream(const struct thread *thread)
{
    thread->words[thread->used] = (uint64_t)1 << 32 | thread->used * sizeof(uint64_t);
}

static void log_word(struct thread *thread, uint64_t word)
{
    if (thread->used < CHUNK_WORDS - 1)
        thread->words[thread->used++] = word;
    end_stream(thread);
}

static void log_blob(struct thread *thread, enum blob type, uint64_t a, uint64_t b, uint64_t c)
{
    log_word(thread, note_word(NOTE_BLOB, 24 << 8 | type));
    log_word(thread, a | b << 32);
    log_word(thread, c);
    log_word(thread, 0);
}

static void take_chunk(struct thread *thread)
{
    uint32_t nth = thread->slot->published++;
    thread->slot->queue[nth % THREAD_CHUNKS] = (uint16_t)(thread->first_chunk + nth % 2);
    thread->words = chunk_of(thread, nth % 2);
    thread->used = 0;
    end_stream(thread);
}

static void note_tape(struct thread *thread)
{
    if (thread->has_tape)
        log_word(thread, note_word(NOTE_TAPE_AT, thread->tapes * TAPE_EVENTS + thread->tape_used));
}

static void turn_tape(struct thread *thread)
{
    note_tape(thread);
    thread->has_tape = !thread->has_tape;
    log_word(thread,
             note_word(NOTE_TAPE, thread->has_tape ? thread->first_chunk + TAPE_AT + 1 : 0));
    thread->slot->tapes_ended = (uint32_t)thread->tapes;
    thread->tapes += thread->has_tape;
    thread->tape_used = 0;
}

static void count(struct thread *thread, uint64_t word)
{
    struct counter_chunk *counters = chunk_of(thread, COUNTERS_AT);
    if (!thread->has_counters) {
        *counters = (struct counter_chunk){COUNTER_GUARD, {0}, COUNTER_GUARD};
        log_word(thread, note_word(NOTE_COUNTERS, thread->first_chunk + COUNTERS_AT));
    }
    thread->has_counters = true;
    counters->counts[1 + word % (FUNCTIONS + 1)] += low_bits(word >> 8, 16);
}

/* Few of the fuzzer's words would name a function or a fiber that exists, so most are bent to. */
static uint64_t make_plausible(uint64_t word)
{
    if (word >> 63)
        return word;
    if (word & 3)
        return (word & ~(uint64_t)0xfffffc) | (1 + (word >> 2) % FUNCTIONS) << 2;
    uint64_t time = word & ~(uint64_t)0 << EVENT_TIME_SHIFT & -(word >> 7 & 1);
    return time | (word & 0x1f07f8) | EVENT_NOTE;
}

static void write_astray(const struct thread *thread, uint64_t word)
{
    uint8_t *places[] = {(uint8_t *)shared.session, (uint8_t *)thread->slot,
                         (uint8_t *)thread->words, chunk_of(thread, COUNTERS_AT),
                         chunk_of(thread, TAPE_AT)};
    places[(word >> 16) % COUNT_OF(places)][(uint8_t)(word >> 8) % sizeof(struct slot)] = word;
}

static void play(struct drain *drain, uint64_t word)
{
    struct thread *thread = &threads[word >> 55 & 1];
    struct tape *tape = chunk_of(thread, TAPE_AT);
    enum move move = word >> 56;
    if (move == PASS) {
        drain_pass(drain, word % (DRAIN_AND_REAP + 1));
        if (word >> 8 & 1)
            drain_counts(drain, low_bits(word >> 9, 20), 1);
    } else if (thread->is_gone) {
        return;
    } else if (move == TAPE_EVENT && thread->has_tape && thread->tape_used < TAPE_EVENTS - 1) {
        tape->stacks[thread->tape_used] = (uint32_t)(word >> 24);
        tape->events[thread->tape_used++] = (uint32_t)make_plausible(word);
        tape->events[thread->tape_used] = 0;
    } else if (move == TAPE_NOTE) {
        note_tape(thread);
    } else if (move == TAPE_TURN) {
        turn_tape(thread);
    } else if (move == CHUNK_TURN && thread->slot->published - thread->slot->consumed < 2) {
        log_word(thread, note_word(NOTE_END, 0));
        take_chunk(thread);
    } else if (move == COUNT) {
        count(thread, word);
    } else if (move == BLOB) {
        log_blob(thread, low_bits(word >> 8, 4), low_bits(word >> 12, 3), low_bits(word >> 15, 3),
                 (word >> 18) & 0x700000007);
    } else if (move == DIE) {
        thread->is_gone = true;
    } else if (move == STRAY_WRITE) {
        write_astray(thread, word);
    } else if (move >= MOVES) {
        note_tape(thread);
        log_word(thread, make_plausible(word));
    }
}

static void *map_zeros(void *at, size_t size)
{
    return mmap(at, size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | (at ? MAP_FIXED : 0), -1, 0);
}

static void start_threads(void)
{
    shared.pool_chunks = THREADS * CHUNKS_EACH;
    shared.pool = map_zeros(shared.pool, (size_t)shared.pool_chunks * CHUNK_BYTES);
    struct session *session = shared.session = map_zeros(shared.session, sizeof *session);
    session->magic = session->end_magic = SESSION_MAGIC;
    session->slots_used = THREADS;
    session->chunks_used = shared.pool_chunks;
    for (uint32_t i = 0; i < THREADS; i++) {
        struct thread *thread = &threads[i];
        *thread = (struct thread){.slot = &session->slots[i], .first_chunk = i * CHUNKS_EACH};
        thread->slot->owner = (uint64_t)THREADS << 32 | (THREADS + i);
        thread->slot->process = 1;
        take_chunk(thread);
        log_blob(thread, BLOB_THREAD, 1, THREADS, THREADS + i);
    }
    for (uint32_t id = 1; id <= FUNCTIONS; id++)
        log_blob(&threads[0], BLOB_FUNCTION, id, id, id % 2);
}

static void ignore_blob(void *context, const struct ingest_event *event, enum blob type,
                        const uint8_t *bytes, size_t size)
{
    (void)context, (void)event, (void)type, (void)bytes, (void)size;
}

static void ignore_end(void *context, uint32_t process)
{
    (void)context, (void)process;
}

static void count_call(void *calls, struct call *call)
{
    *(uint64_t *)calls += call->flags & CALL_COUNTS;
}

static void check_trace(FILE *file, bool is_sound)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    struct error error;
    struct trace *trace = trace_open(&(const char *){path}, 1, &error);
    uint64_t calls = 0;
    replay_in_order(trace, &(struct replay_options){0}, &(struct replay_consumer){NULL, count_call},
                    &calls);
    for (size_t i = 0; i < trace->threads.count; i++)
        for (size_t row = 0; row < trace->threads.items[i].counts.count; row++)
            calls += trace->threads.items[i].counts.items[row].calls;
    if (calls != trace->calls || trace->complete != is_sound)
        abort();
    trace_close(trace);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = fdopen(memfd_create("trace", 0), "wb");
    struct writer_start start = {
        .command = (char *[]){NULL}, .host = "", .platform = "", .tick = 1};
    struct writer *writer = writer_open(file, &start);
    start_threads();
    struct drain_hooks hooks = {.blob = ignore_blob, .process_ended = ignore_end};
    struct drain *drain = drain_open(&shared, writer, start.tick, &hooks);
    for (uint64_t word; size >= sizeof word; data += sizeof word, size -= sizeof word) {
        memcpy(&word, data, sizeof word);
        play(drain, word);
    }
    drain_close(drain);
    bool is_sound = !writer_problem_at(writer, 0);
    writer_close(writer, &(struct writer_end){0});
    check_trace(file, is_sound);
    fclose(file);
    return 0;
}
