#include "log.h"

#include <stdatomic.h>
#include <string.h>

#include "arch.h"
#include "calibrate.h"
#include "chunk.h"
#include "invariant.h"
#include "os.h"
#include "recording.h"
#include "tape_head.h"

enum {
    /* The CPU clock is read at least this many gaps apart, given a reason to be here. */
    MEASURE_EVERY_GAPS = 32,
    /* Room for the notes that end a pause, and the event that caused it. */
    RESUME_WORDS = 12,
    /* Differences this small between the wall and CPU clocks are only the time between readings. */
    OFF_CPU_NOISE_NS = 2000,
};

static uint64_t *next_slot(const struct thread *thread)
{
    return chunk_slot(thread, thread->cursor);
}

static size_t room(const struct thread *thread)
{
    return thread->stream.chunk_end ? (size_t)(thread->stream.chunk_end - next_slot(thread)) : 0;
}

/* Moves the cursor to the first empty slot, from wherever an interrupted hook left it. */
static void repair_cursor(struct thread *thread)
{
    if (!thread->stream.chunk_end)
        return;
    if (thread->cursor >> 32 != thread->stream.chunk_cursor >> 32)
        thread->cursor = thread->stream.chunk_cursor;
    while (room(thread) && *next_slot(thread) != thread->cursor)
        thread->cursor += sizeof(uint64_t);
}

/* Signals are blocked, so only a stray write or the end of the recording can have taken the slot.
 * The reader then finds that for itself. */
static void store(struct thread *thread, uint64_t word, size_t words_after)
{
    INVARIANT(room(thread) > words_after);
    uint64_t cursor = thread->cursor;
    atomic_thread_fence(memory_order_release);
    chunk_append(thread, cursor, word);
    thread->cursor = cursor + (1 + words_after) * sizeof word;
}

static bool change_chunk(struct thread *thread)
{
    if (room(thread))
        store(thread, note_word(NOTE_END, 0), 0);
    struct chunk chunk;
    if (!thread->recording->sink->take_chunk(thread, &chunk)) {
        /* No slot holds this cursor, and the stale generation has the thread look again. */
        thread->cursor = (uint32_t)thread->stream.chunk_cursor;
        thread->stream.chunk_end = NULL;
        thread_disarm(thread);
        thread->generation = 0;
        thread->stream.has_failed = true;
        return false;
    }
    if (!++thread->chunks)
        thread->chunks = 1;
    uint64_t cursor = (uint64_t)thread->chunks << 32 | ((uintptr_t)chunk.words - chunk.base);
    thread->base = chunk.base;
    thread->cursor = thread->stream.chunk_cursor = cursor;
    thread->stream.chunk_end = chunk.words + chunk.count - 1;
    chunk_fill(chunk.words, chunk.count, cursor);
    thread->recording->sink->publish_chunk(thread);
    return true;
}

static bool make_room(struct thread *thread, size_t words)
{
    return !thread->stream.has_failed && (room(thread) >= words || change_chunk(thread));
}

void log_note(struct thread *thread, enum note note, uint64_t value)
{
    if (make_room(thread, 1))
        store(thread, note_word(note, value), 0);
}

struct blob_part blob_text(const char *text)
{
    return (struct blob_part){text, strlen(text) + 1};
}

void log_blob(struct thread *thread, enum blob type, const struct blob_part *parts, size_t count)
{
    size_t left = 0, used = 0;
    for (size_t i = 0; i < count; i++)
        left += parts[i].size;
    const struct blob_part *end = parts + count;
    while (left && make_room(thread, 2)) {
        size_t size = (room(thread) - 1) * 8 < left ? (room(thread) - 1) * 8 : left;
        char *to = (char *)(next_slot(thread) + 1);
        for (size_t copied = 0; copied < size && parts < end;) {
            size_t step = parts->size - used < size - copied ? parts->size - used : size - copied;
            memcpy(to + copied, (const char *)parts->data + used, step);
            copied += step;
            if ((used += step) == parts->size) {
                parts++;
                used = 0;
            }
        }
        left -= size;
        store(thread, note_word(NOTE_BLOB, size << 8 | (left ? BLOB_MORE : 0) | type),
              (size + 7) / 8);
    }
}

static void log_identity_as(struct thread *thread, const char *name)
{
    memcpy(thread->stream.name, name, sizeof thread->stream.name);
    const char *program = os_program_path();
    for (const char *at = program; *at; at++)
        if (*at == '/')
            program = at + 1;
    struct blob_thread ids = {thread->stream.process, this_process->pid, thread->tid};
    struct blob_part parts[] = {
        {&ids, sizeof ids}, blob_text(*program ? program : name), blob_text(name)};
    log_blob(thread, BLOB_THREAD, parts, 3);
}

/* Logs the thread's name, if that has changed. */
static void log_identity(struct thread *thread)
{
    char name[THREAD_NAME_SIZE] = {0};
    os_thread_name(name, sizeof name);
    if (!thread->stream.chunk_end || strcmp(name, thread->stream.name) != 0)
        log_identity_as(thread, name);
}

bool log_open(struct thread *thread)
{
    if (!thread->stream.is_open && !thread->stream.has_failed) {
        INVARIANT(this_process->joined == thread->recording);
        thread->stream.process = this_process->serial;
        thread->stream.is_open = thread->recording->sink->open_stream(thread);
        thread->stream.has_failed = !thread->stream.is_open;
        thread->stream.lacks_tape = !thread->recording->uses_tapes;
        thread->sampled_clock = (const volatile uint64_t *)thread->recording->sampled_clock;
        log_identity(thread);
        os_watch_thread_exit();
    }
    return !thread->stream.has_failed;
}

/* Reads the thread's CPU clock, and returns its time off the processor since the last reading. */
static uint64_t measure(struct thread *thread)
{
    uint64_t ns = os_monotonic_ns(), cpu_ns = os_thread_cpu_ns();
    int64_t off =
        (int64_t)((ns - thread->stream.measured_ns) - (cpu_ns - thread->stream.measured_cpu_ns));
    bool is_first = !thread->stream.measured_ns;
    thread->stream.measured_ns = ns;
    thread->stream.measured_cpu_ns = cpu_ns;
    return is_first || off < OFF_CPU_NOISE_NS ? 0 : (uint64_t)off;
}

/* Every gap since the last reading was too short to hold a sleep, so any is in this one. */
static void log_time(struct thread *thread, uint64_t tick)
{
    repair_cursor(thread);
    bool is_gap = tick - thread->last_tick >= thread->recording->gap;
    uint64_t off_cpu = is_gap ? measure(thread) : 0;
    thread->stream.has_waited = false;
    uint64_t position = tape_head_news(&thread->stream);
    if (position)
        log_note(thread, NOTE_TAPE_AT, thread->stream.tape_noted = position);
    log_note(thread, NOTE_TIME, tick);
    if (off_cpu)
        log_note(thread, NOTE_OFF_CPU, off_cpu);
    thread->stream.pause_tick = thread->last_tick = tick;
}

void log_pause(struct thread *thread)
{
    log_time(thread, recording_clock(thread->recording));
}

/* With no recorder, the reader learns the clock's rate from these. A slow pair of readings was
 * probably interrupted, but under an emulator all are slow, and the best of a few must do. */
static void log_both_clocks(struct thread *thread)
{
    if (thread->recording->sampled_clock)
        return;
    uint64_t tick = 0, ns = 0, narrowest = UINT64_MAX;
    for (int tries = 0; tries < 3 && narrowest > thread->recording->gap / 16; tries++) {
        uint64_t before = recording_real_clock(thread->recording), reading = os_monotonic_ns(),
                 width = recording_real_clock(thread->recording) - before;
        if (width <= narrowest) {
            narrowest = width;
            tick = before;
            ns = reading;
        }
    }
    log_note(thread, thread->stream.has_waited ? NOTE_WAITED : NOTE_OVERHEAD, tick);
    log_note(thread, NOTE_CLOCK, ns);
}

void log_resume(struct thread *thread)
{
    if (thread->stream.pause_tick - thread->stream.measured_tick >=
        thread->recording->gap * MEASURE_EVERY_GAPS) {
        thread->stream.measured_tick = thread->stream.pause_tick;
        log_identity(thread);
        uint64_t hook_cost = calibrate_hook(thread->recording);
        if (hook_cost) {
            log_note(thread, NOTE_HOOK_COST, hook_cost);
            /* A reading can only be too high, by an interruption. */
            uint64_t *usual = &thread->stream.account.hook_cost;
            *usual = *usual && hook_cost > *usual ? *usual + *usual / 16 : hook_cost;
        }
        make_room(thread, RESUME_WORDS);
        log_both_clocks(thread);
        measure(thread);
    }
    make_room(thread, RESUME_WORDS / 2);
    /* A wait or a preemption in here must not be found in some function's gap later. */
    if (thread->stream.has_waited ||
        recording_clock(thread->recording) - thread->stream.pause_tick >= thread->recording->gap)
        measure(thread);
    thread->last_tick = recording_clock(thread->recording);
    /* Wall time in here that is longer than this was spent off the processor. */
    uint64_t spent = thread->last_tick - thread->stream.pause_tick;
    thread->stream.account.overhead += spent < thread->recording->gap ? spent : 0;
    log_note(thread, thread->stream.has_waited ? NOTE_WAITED : NOTE_OVERHEAD, thread->last_tick);
}

void log_word(struct thread *thread, uint64_t word, bool is_timed)
{
    log_pause(thread);
    log_resume(thread);
    if (make_room(thread, 1))
        store(thread, is_timed ? word | thread->last_tick << EVENT_TIME_SHIFT : word, 0);
}

void log_cut(struct thread *thread, uint64_t tick, uint64_t stops)
{
    log_time(thread, (int64_t)(tick - thread->last_tick) > 0 ? tick : thread->last_tick);
    log_note(thread, NOTE_CUT, stops);
}

void log_plan(struct thread *thread, uint64_t value)
{
    repair_cursor(thread);
    log_note(thread, NOTE_PLAN, thread->stream.plan_noted = value);
}

const uint64_t *log_written(struct thread *thread, size_t *count)
{
    repair_cursor(thread);
    const uint64_t *first = chunk_slot(thread, thread->stream.chunk_cursor);
    *count = thread->stream.chunk_end ? (size_t)(next_slot(thread) - first) : 0;
    return first;
}

void log_farewell(struct thread *thread, enum note note)
{
    thread->stream.measured_tick = 0;
    log_word(thread, note_word(note, 0), true);
}
