#include "ingest/stream.h"

#include <stdatomic.h>

#include "ingest/apart.h"
#include "ingest/blobs.h"
#include "ingest/calls.h"
#include "ingest/counts.h"
#include "ingest/fibers.h"
#include "ingest/guests.h"
#include "ingest/hangs.h"
#include "ingest/plans.h"
#include "ingest/problems.h"
#include "ingest/stacks.h"
#include "ingest/tape.h"
#include "ingest/unwind.h"
#include "ingest/values.h"

struct stream *stream_open(struct ingest *ingest, void *owner)
{
    struct stream *stream = memory_new(1, sizeof *stream);
    stream->ingest = ingest;
    stream->owner = owner;
    stream->next = ingest->streams;
    stream->link = &ingest->streams;
    if (stream->next)
        stream->next->link = &stream->next;
    ingest->streams = stream;
    encoder_init(&stream->encoder, &ingest->group);
    stream->encoder.identity.thread = ++ingest->threads;
    stream->encoder.tick = stream->counted_tick = ingest->start_tick;
    return stream;
}

/* A clock that stepped back is taken to have stood still, so later calls keep their lengths. */
static void set_clock(struct stream *stream, uint64_t low)
{
    uint64_t before = stream->has_clock ? stream->clock : stream->ingest->start_tick;
    uint64_t step = low_bits(low - before, NOTE_VALUE_BITS);
    if (step >> (NOTE_VALUE_BITS - 1))
        step = 0;
    stream->encoder.tick += step;
    if (!stream->has_clock)
        stream->counted_tick = stream->encoder.tick;
    stream->clock = low;
    stream->has_clock = true;
}

static uint64_t take_argument(struct stream *stream)
{
    return stream->arguments[--stream->argument_count % ARGUMENTS_KEPT];
}

/* True once every earlier fiber switch in the process has been seen. */
static bool take_turn(struct stream *stream, uint64_t sequence)
{
    struct ingest_process *process = stream->process;
    uint64_t ahead = low_bits(sequence - process->fiber_switches, NOTE_TIMED_VALUE_BITS);
    if (!sequence || ahead >> (NOTE_TIMED_VALUE_BITS - 1))
        return true;
    if (ahead > 1 && !stream->may_force) {
        stream->stalled_order = process->fiber_switches + ahead;
        return false;
    }
    process->fiber_switches += ahead;
    return true;
}

/* It keeps its turn while it waits, so that a later switch cannot take the fiber first. */
static enum step take_stack_note(struct stream *stream, uint64_t word, uint64_t sequence)
{
    struct ingest_process *process = stream->process;
    uint64_t switches = process->fiber_switches;
    if (!take_turn(stream, sequence))
        return STEP_AWAITS_TURN;
    struct stack_move move = {.place = take_argument(stream)};
    move.id = take_argument(stream);
    if (!stream->may_force && stacks_must_wait(stream, move)) {
        stream->argument_count += 2;
        stream->stalled_order = process->fiber_switches;
        process->fiber_switches = switches;
        return STEP_AWAITS_TURN;
    }
    calls_take_time(stream, word);
    stacks_move(stream, move);
    return STEP_DONE;
}

static enum step take_yield(struct stream *stream, uint64_t value, uint64_t word)
{
    uint32_t function;
    enum step step = stream_find_function(stream, value >> 1, &function);
    if (step != STEP_DONE)
        return step;
    uint64_t sequence = stream->arguments[(stream->argument_count - 1) % ARGUMENTS_KEPT];
    if (!take_turn(stream, low_bits(sequence, NOTE_TIMED_VALUE_BITS)))
        return STEP_AWAITS_TURN;
    calls_take_time(stream, word);
    tape_fetch_stacks(stream);
    take_argument(stream);
    uint64_t call = take_argument(stream);
    if (!encoder_is_guest(&stream->encoder, function) || stream_has_demoted(stream, function))
        return STEP_DONE;
    (value & 1 ? guests_resume : guests_suspend)(stream, function, call);
    return STEP_DONE;
}

static enum step take_timed_note(struct stream *stream, enum note note, uint64_t word)
{
    uint64_t value = low_bits(word >> 8, NOTE_TIMED_VALUE_BITS);
    if (note == NOTE_GUEST_YIELD)
        return take_yield(stream, value, word);
    uint32_t function = 0;
    bool is_tail = note == NOTE_SITE && value >> 32 == NOTE_SITE_TAIL;
    if (note == NOTE_REENTER || note == NOTE_LAND || is_tail) {
        enum step step = stream_find_function(stream, (uint32_t)value, &function);
        if (step != STEP_DONE)
            return step;
    }
    if (note == NOTE_STACK)
        return take_stack_note(stream, word, value);
    if ((note == NOTE_JUMP || note == NOTE_GUEST_SWITCH) && !take_turn(stream, value))
        return STEP_AWAITS_TURN;
    calls_take_time(stream, word);
    switch (note) {
    case NOTE_REENTER:
        value = take_argument(stream);
        if (!stream_has_demoted(stream, function))
            calls_enter(stream, function, (uint32_t)value, false);
        break;
    case NOTE_LAND:
        unwind_land(stream, function);
        break;
    case NOTE_CATCH:
        tape_fetch_stacks(stream);
        unwind_catch(stream, (uint32_t)value);
        break;
    case NOTE_SITE:
        if (!is_tail && value >> 32 != NOTE_SITE_UNWIND)
            return STEP_NONSENSE;
        tape_fetch_stacks(stream);
        if (is_tail)
            unwind_tail_call(stream, function);
        else
            unwind_deeper(stream, (uint32_t)value);
        break;
    case NOTE_ARRIVE:
        fibers_arrive(stream, take_argument(stream));
        break;
    case NOTE_JUMP:
        tape_fetch_stacks(stream);
        fibers_jump(stream, take_argument(stream));
        break;
    case NOTE_GUEST_RESTORE:
        unwind_guests_since(stream, take_argument(stream));
        break;
    case NOTE_GUEST_SWITCH:
        tape_fetch_stacks(stream);
        fibers_switch_guest(stream, take_argument(stream));
        break;
    case NOTE_THREAD_EXIT:
        if (stream->stack_place) /* the fiber that it was last seen on may go on elsewhere */
            stacks_move(stream, (struct stack_move){0});
        unwind_all(stream, CLOSE_UNWOUND);
        break;
    case NOTE_ALIVE:
        stream->has_called_exit = true;
        encoder_pass_time(&stream->encoder, SYMBOL_TICK);
        break;
    default:
        return STEP_NONSENSE;
    }
    return STEP_DONE;
}

/* What was open when recording stopped ends there: its exits went unseen. */
static void take_cut(struct stream *stream, uint64_t epoch)
{
    unwind_all(stream, CLOSE_UNFINISHED);
    fibers_leave(stream);
    stream->guest_fiber = 0;
    stream->is_in_runtime = false;
    if (epoch > stream->process->epoch) {
        stream->process->epoch = epoch;
        stream->process->cut_tick = stream->encoder.tick;
        fibers_forget(stream->process);
    }
}

static enum step take_plain_note(struct stream *stream, enum note note, uint64_t value)
{
    const struct ingest_hooks *hooks = &stream->ingest->hooks;
    struct encoder *encoder = &stream->encoder;
    switch (note) {
    case NOTE_TIME:
        stream->is_in_runtime = true;
        set_clock(stream, value);
        break;
    case NOTE_OFF_CPU:
        encoder_off_cpu(encoder, value);
        break;
    case NOTE_OVERHEAD:
    case NOTE_WAITED:
        stream->is_in_runtime = false;
        encoder_pass_time(encoder, SYMBOL_TICK);
        set_clock(stream, value);
        encoder_pass_time(encoder, note == NOTE_WAITED ? SYMBOL_WAITED : SYMBOL_OVERHEAD);
        break;
    case NOTE_CLOCK:
        if (hooks->clocks)
            hooks->clocks(hooks->context, encoder->tick, value);
        break;
    case NOTE_HOOK_COST:
        stream->hook_cost = value;
        stream_share_news(stream);
        break;
    case NOTE_MARK:
        fibers_mark(stream, value);
        break;
    case NOTE_ARGUMENT:
        stream->arguments[stream->argument_count++ % ARGUMENTS_KEPT] = value;
        break;
    case NOTE_GUEST_SAVE:
        stream->encoder.guest_saves = value;
        stream->process->guest_saves = MAX(stream->process->guest_saves, value);
        break;
    case NOTE_GUEST_FIBER:
        stream->guest_fiber = value;
        break;
    case NOTE_FORK:
        tape_fetch_stacks(stream);
        fibers_fork(stream, value);
        break;
    case NOTE_INHERIT:
        return fibers_inherit(stream, value) || stream->may_force ? STEP_DONE : STEP_AWAITS_PARENT;
    case NOTE_CUT:
        take_cut(stream, value);
        break;
    case NOTE_PLAN:
        return plans_follow(stream, value);
    case NOTE_TAPE:
        return tape_change(stream, value);
    case NOTE_TAPE_AT:
        return tape_read_to(stream, value);
    case NOTE_COUNTERS:
        if (hooks->counters) {
            struct ingest_event event = stream_event(stream);
            hooks->counters(hooks->context, &event, value >> 16, low_bits(value, 16));
        }
        break;
    default:
        return STEP_NONSENSE;
    }
    return STEP_DONE;
}

/* `words` follows the note, and has `count` words left in the chunk. */
static enum step take_blob_part(struct stream *stream, uint64_t value,
                                const volatile uint64_t *words, size_t count, size_t *used)
{
    uint64_t size = value >> 8;
    if (size > count * 8 || stream->blob.count + size > BLOB_LIMIT)
        return STEP_NONSENSE;
    bytes_add(&stream->blob, (const void *)words, size);
    *used += (size + 7) / 8;
    if (value & BLOB_MORE)
        return STEP_DONE;
    bytes_add(&stream->blob, "", 1);
    stream->blob.count--;
    bool is_sound = blobs_take(stream, low_bits(value, 7));
    stream->blob.count = 0;
    return is_sound ? STEP_DONE : STEP_NONSENSE;
}

static enum step take_word(struct stream *stream, const volatile uint64_t *words, size_t count,
                           uint64_t word, size_t *used)
{
    enum note note = low_bits(word >> 3, 5);
    if (stream->ingest->is_apart && !apart_may_take(word))
        return STEP_AWAITS_TURN;
    if (!(word & 3) && note == NOTE_BLOB)
        return take_blob_part(stream, word >> 8, words + 1, count - 1, used);
    if (!stream->process)
        return STEP_NONSENSE;
    if (word & 3)
        return calls_take(stream, word);
    if (note == NOTE_VALUE)
        return values_take(stream, word);
    if (note >= NOTE_FIRST_TIMED)
        return take_timed_note(stream, note, word);
    return take_plain_note(stream, note, word >> 8);
}

static size_t take_plain_calls(struct stream *stream, const volatile uint64_t *words, size_t count)
{
    const struct ingest_process *process = stream->process;
    if (!process || stream->stall || stream->revision != process->demotions.revision)
        return 0;
    uint64_t before = stream->encoder.tick;
    size_t taken =
        batch_take_words(&stream->encoder, &process->symbols, words, count, stream->clock);
    stream->clock += stream->encoder.tick - before;
    return taken;
}

static enum stream_status feed(struct stream *stream, const volatile uint64_t *words, size_t count,
                               size_t *position)
{
    enum { CHECK_EVERY_WORDS = 64 };
    struct ingest *ingest = stream->ingest;
    size_t unchecked = CHECK_EVERY_WORDS;
    while (!ingest->has_failed && *position < count) {
        size_t taken = take_plain_calls(stream, words + *position, count - *position);
        *position += taken;
        if ((unchecked += taken + 1) >= CHECK_EVERY_WORDS) {
            unchecked = 0;
            encoder_flush(&stream->encoder, false);
            writer_pulse(ingest->group.writer);
        }
        uint64_t word = words[*position];
        atomic_thread_fence(memory_order_acquire);
        if (!(word & 7)) {
            /* Generations count from 1, and an empty slot knows its own offset. */
            if (word >> 32 && low_bits(word - (uintptr_t)&words[*position], 12) == 0)
                return STREAM_DRAINED;
            break;
        }
        if (word == note_word(NOTE_END, 0))
            return STREAM_CHUNK_END;
        size_t used = 1;
        enum step step = take_word(stream, words + *position, count - *position, word, &used);
        if (!stream_note_step(stream, step))
            return STREAM_STALLED;
        if (step == STEP_NONSENSE)
            break;
        *position += used;
    }
    stream->stall = STEP_DONE;
    if (!ingest->has_failed)
        ingest_damage(ingest);
    return STREAM_BROKEN;
}

enum stream_status stream_feed(struct stream *stream, const volatile uint64_t *words, size_t count,
                               size_t *position)
{
    enum stream_status status = feed(stream, words, count, position);
    stream_share_news(stream);
    return status;
}

uint64_t stream_tape_end(const struct stream *stream)
{
    size_t end = stream->tape_used;
    while (stream->tape && end < TAPE_EVENTS && stream->tape->events[end])
        end++;
    atomic_thread_fence(memory_order_acquire);
    return end > stream->tape_used ? stream->tape_start + end : 0;
}

bool stream_feed_tape(struct stream *stream, uint64_t end)
{
    enum step step = tape_read_to(stream, end);
    if (step == STEP_NONSENSE)
        ingest_damage(stream->ingest);
    return stream_note_step(stream, step);
}

struct stream_top stream_top(const struct stream *stream)
{
    const struct frame_stack *stack = &stream->encoder.stack;
    return (struct stream_top){
        stack->depth, stack->depth ? stack->frames[stack->depth].function : 0, stream->encoder.tick,
        stream->name ? stream->name : "", stream->has_called_exit};
}

void stream_close(struct stream *stream)
{
    stream_write_counts(stream, writer_tick(stream->ingest->group.writer));
    plans_leave(stream);
    hangs_finish(stream);
    fibers_leave(stream);
    if (stream->process)
        stream->process->streams--;
    *stream->link = stream->next;
    if (stream->next)
        stream->next->link = stream->link;
    free(stream->name);
    free(stream->process_name);
    free(stream->blob.items);
    free(stream->counts.items);
    free(stream);
}
