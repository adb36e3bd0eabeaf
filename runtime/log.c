#include "log.h"

#include <stdatomic.h>
#include <string.h>

#include "arch.h"
#include "calibrate.h"
#include "os.h"
#include "runtime.h"
#include "tape.h"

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
    return (uint64_t *)(thread->base + (uint32_t)thread->cursor);
}

static size_t room(const struct thread *thread)
{
    return thread->chunk_end ? (size_t)(thread->chunk_end - next_slot(thread)) : 0;
}

/* Moves the cursor to the first empty slot, from wherever an interrupted hook left it. */
static void repair_cursor(struct thread *thread)
{
    if (!thread->chunk_end)
        return;
    if (thread->cursor >> 32 != thread->chunk_cursor >> 32)
        thread->cursor = thread->chunk_cursor;
    while (room(thread) && *next_slot(thread) != thread->cursor)
        thread->cursor += sizeof(uint64_t);
}

static void store(struct thread *thread, uint64_t word, size_t words_after)
{
    atomic_store_explicit((_Atomic uint64_t *)next_slot(thread), word, memory_order_release);
    thread->cursor += (1 + words_after) * sizeof word;
}

static bool switch_chunk(struct thread *thread)
{
    if (room(thread))
        store(thread, note_word(NOTE_END, 0), 0);
    struct chunk chunk;
    if (!runtime.sink->take_chunk(thread, &chunk)) {
        /* No slot holds this cursor, and the stale generation has the thread look again. */
        thread->cursor = (uint32_t)thread->chunk_cursor;
        thread->chunk_end = NULL;
        thread_disarm(thread);
        thread->generation = 0;
        thread->has_failed = true;
        return false;
    }
    if (!++thread->chunks)
        thread->chunks = 1;
    uint64_t cursor = (uint64_t)thread->chunks << 32 | ((uintptr_t)chunk.words - chunk.base);
    thread->base = chunk.base;
    thread->cursor = thread->chunk_cursor = cursor;
    thread->chunk_end = chunk.words + chunk.count - 1;
    log_fill(chunk.words, chunk.count, cursor);
    runtime.sink->publish_chunk(thread);
    return true;
}

void log_fill(uint64_t *words, size_t count, uint64_t cursor)
{
    typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));
    pair even = {cursor, cursor + 8}, odd = even + 16;
    size_t at = 0;
    for (; at + 4 <= count; at += 4, even += 32, odd += 32) {
        *(pair *)&words[at] = even;
        *(pair *)&words[at + 2] = odd;
    }
    for (; at < count; at++)
        words[at] = cursor + 8 * at;
    words[count - 1] = note_word(NOTE_END, 0);
}

static bool make_room(struct thread *thread, size_t words)
{
    return !thread->has_failed && (room(thread) >= words || switch_chunk(thread));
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

uint64_t log_real_clock(void)
{
    return runtime.sink->clock == EVENT_CLOCK_MONOTONIC ? os_monotonic_ns() : arch_ticks();
}

uint64_t log_clock(void)
{
    uint64_t now = log_real_clock();
    if (runtime.sink->clock != EVENT_CLOCK_SAMPLED)
        return now;
    /* The recorder moves the sampled clock. When it has no processor, that falls to us. */
    uint64_t sampled = *runtime.sink->sampled_clock;
    while ((int64_t)(now - sampled) > (int64_t)runtime.gap / 2)
        if (atomic_compare_exchange_weak(runtime.sink->sampled_clock, &sampled, now))
            return now;
    return sampled;
}

static void log_identity_as(struct thread *thread, const char *name)
{
    memcpy(thread->name, name, sizeof thread->name);
    const char *program = os_program_path();
    for (const char *at = program; *at; at++)
        if (*at == '/')
            program = at + 1;
    struct blob_thread ids = {this_process->serial, this_process->pid, thread->tid};
    struct blob_part parts[] = {
        {&ids, sizeof ids}, blob_text(*program ? program : name), blob_text(name)};
    log_blob(thread, BLOB_THREAD, parts, 3);
}

void log_identity(struct thread *thread)
{
    char name[THREAD_NAME_SIZE] = {0};
    os_thread_name(name, sizeof name);
    if (!thread->chunks || strcmp(name, thread->name) != 0)
        log_identity_as(thread, name);
}

bool log_open(struct thread *thread)
{
    if (!thread->has_stream && !thread->has_failed) {
        if (!this_process->serial)
            this_process->serial = runtime.sink->new_process();
        thread->has_stream = runtime.sink->open_stream(thread);
        thread->has_failed = !thread->has_stream;
        thread->sampled_clock = (const volatile uint64_t *)runtime.sink->sampled_clock;
        log_identity(thread);
        os_watch_thread_exit();
    }
    return !thread->has_failed;
}

/* Reads the thread's CPU clock, and returns its time off the processor since the last reading. */
static uint64_t measure(struct thread *thread)
{
    uint64_t ns = os_monotonic_ns(), cpu_ns = os_thread_cpu_ns();
    int64_t off = (int64_t)((ns - thread->measured_ns) - (cpu_ns - thread->measured_cpu_ns));
    bool is_first = !thread->measured_ns;
    thread->measured_ns = ns;
    thread->measured_cpu_ns = cpu_ns;
    return is_first || off < OFF_CPU_NOISE_NS ? 0 : (uint64_t)off;
}

/* Every gap since the last reading was too short to hold a sleep, so any is in this one. */
static void log_time(struct thread *thread, uint64_t tick)
{
    repair_cursor(thread);
    bool is_gap = tick - thread->last_tick >= runtime.gap;
    uint64_t off_cpu = is_gap ? measure(thread) : 0;
    thread->has_waited = false;
    uint64_t position = tape_news(thread);
    if (position)
        log_note(thread, NOTE_TAPE_AT, thread->tape_noted = position);
    log_note(thread, NOTE_TIME, tick);
    if (off_cpu)
        log_note(thread, NOTE_OFF_CPU, off_cpu);
    thread->pause_tick = thread->last_tick = tick;
}

void log_pause(struct thread *thread)
{
    log_time(thread, log_clock());
}

/* With no recorder, the reader learns the clock's rate from these. A slow pair of readings was
 * probably interrupted, but under an emulator all are slow, and the best of a few must do. */
static void log_both_clocks(struct thread *thread)
{
    if (runtime.sink->toggles)
        return;
    uint64_t tick = 0, ns = 0, narrowest = UINT64_MAX;
    for (int tries = 0; tries < 3 && narrowest > runtime.gap / 16; tries++) {
        uint64_t before = log_real_clock(), reading = os_monotonic_ns(),
                 width = log_real_clock() - before;
        if (width <= narrowest) {
            narrowest = width;
            tick = before;
            ns = reading;
        }
    }
    log_note(thread, thread->has_waited ? NOTE_WAITED : NOTE_OVERHEAD, tick);
    log_note(thread, NOTE_CLOCK, ns);
}

void log_resume(struct thread *thread)
{
    if (thread->pause_tick - thread->measured_tick >= runtime.gap * MEASURE_EVERY_GAPS) {
        thread->measured_tick = thread->pause_tick;
        log_identity(thread);
        uint64_t hook_cost = runtime.sink->counts_only ? 0 : calibrate_hook();
        if (hook_cost)
            log_note(thread, NOTE_HOOK_COST, hook_cost);
        make_room(thread, RESUME_WORDS);
        log_both_clocks(thread);
        measure(thread);
    }
    make_room(thread, RESUME_WORDS / 2);
    /* A wait or a preemption in here must not be found in some function's gap later. */
    if (thread->has_waited || log_clock() - thread->pause_tick >= runtime.gap)
        measure(thread);
    thread->last_tick = log_clock();
    log_note(thread, thread->has_waited ? NOTE_WAITED : NOTE_OVERHEAD, thread->last_tick);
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

void log_farewell(struct thread *thread, enum note note)
{
    thread->measured_tick = 0;
    log_word(thread, note_word(note, 0), true);
}
