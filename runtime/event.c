/* This file is compiled without vector registers, and calls nothing outside the runtime. */
#include "event.h"

#include <stdatomic.h>

#include "arch.h"
#include "counters.h"
#include "log.h"
#include "module.h"
#include "os.h"
#include "runtime.h"
#include "tape.h"

_Static_assert(FTRACE_SITE_ENTER + EVENT_ENTER == EVENT_ENTER &&
                   FTRACE_SITE_EXIT + EVENT_ENTER == EVENT_EXIT &&
                   FTRACE_SITE_LEAF + EVENT_ENTER == EVENT_LEAF,
               "event_site_word() maps one to the other");

struct pending_word {
    uint64_t word;
    bool is_timed;
};

static void refresh(struct thread *thread, void *unused)
{
    (void)unused;
    runtime_refresh(thread);
}

/* NULL inside the runtime. */
static struct thread *current_thread(void)
{
    struct thread *thread = os_self();
    if (thread == &thread_busy)
        return NULL;
    if (!thread->is_stand_in && runtime_is_stale(thread))
        thread_run(refresh, NULL);
    return os_self();
}

static void write_pending(struct thread *thread, void *argument)
{
    const struct pending_word *pending = argument;
    if (runtime_is_stale(thread))
        runtime_refresh(thread);
    if (thread->logs)
        log_word(thread, pending->word, pending->is_timed);
}

static uint64_t read_clock(const struct thread *thread)
{
    switch (runtime.sink->clock) {
    case EVENT_CLOCK_CYCLES:
        return arch_ticks();
    case EVENT_CLOCK_SAMPLED:
        return *thread->sampled_clock;
    default:
        return os_monotonic_ns();
    }
}

/* What the assembly hooks do. The cursor was read before the clock, so a handler that logs a later
 * time in between also takes the slot. */
static inline bool try_append(struct thread *thread, uint64_t cursor, uint64_t word, bool is_timed)
{
    uint64_t *slot = (uint64_t *)(thread->base + (uint32_t)cursor);
    uint64_t now = is_timed ? read_clock(thread) : 0;
    if (!(cursor >> 32) || (is_timed && now - thread->last_tick >= runtime.gap) ||
        !arch_swap_if(slot, cursor, word | now << EVENT_TIME_SHIFT))
        return false;
    thread->cursor = cursor + sizeof word;
    if (is_timed)
        thread->last_tick = now;
    return true;
}

/* The cursor is read once, before the tape is. So the word cannot land among a handler's events, of
 * which some may be in the stream and the rest on the tape. */
static void append(struct thread *thread, uint64_t word, bool is_timed)
{
    uint64_t cursor = thread->cursor, position = thread->tape ? tape_news(thread) : 0;
    if (position && try_append(thread, cursor, note_word(NOTE_TAPE_AT, position), false)) {
        thread->tape_noted = position;
        cursor += sizeof word;
        position = 0;
    }
    if ((position || !try_append(thread, cursor, word, is_timed)) && !thread->is_stand_in)
        thread_run(write_pending, &(struct pending_word){word, is_timed});
}

struct thread *event_logger(void)
{
    struct thread *thread = runtime.is_recording ? current_thread() : NULL;
    return thread && thread->logs ? thread : NULL;
}

void event_note(struct thread *thread, enum note note, uint64_t value)
{
    append(thread, note_word(note, value), false);
}

void event_timed_note(struct thread *thread, enum note note, uint64_t value)
{
    append(thread, note_word(note, low_bits(value, NOTE_TIMED_VALUE_BITS)), true);
}

void event_switch(struct thread *thread, enum note note, uint64_t argument, bool is_switch)
{
    event_note(thread, NOTE_ARGUMENT, argument);
    event_timed_note(thread, note,
                     is_switch || this_process->switches ? ++this_process->switches : 0);
}

static void add_counter_page(struct thread *thread, void *argument)
{
    counters_add_page(thread, *(const uint32_t *)argument);
}

static void count(struct thread *thread, uint32_t function)
{
    uint32_t page = function >> COUNTER_PAGE_SHIFT, index = function % COUNTER_PAGE_SIZE;
    if (!thread->has_counter_page[page])
        thread_run(add_counter_page, &page);
    if (thread->counts_for_recorder && thread->recorder_counters[page])
        arch_increment(&thread->recorder_counters[page][index]);
    if (thread->counts_for_program && thread->counter_set && thread->counter_set->pages[page])
        arch_increment(&thread->counter_set->pages[page][index]);
}

static void log_other_site(struct thread *thread, uint32_t word, uintptr_t stack, uintptr_t address)
{
    uint64_t function = low_bits(word, EVENT_FUNCTION_BITS);
    switch ((word & ~WORD_OTHER) >> WORD_KIND_SHIFT) {
    case FTRACE_SITE_REENTER:
        event_note(thread, NOTE_ARGUMENT, event_stack_bits(stack));
        event_timed_note(thread, NOTE_REENTER, function);
        break;
    case FTRACE_SITE_LAND:
        event_timed_note(thread, NOTE_LAND, function);
        break;
    default:
        /* Inlined frames share a stack pointer, so the key has the site in it too. It is odd, and
         * so never that of a mark left by setjmp itself. */
        event_note(thread, NOTE_ARGUMENT, (stack ^ address * 0x9e3779b97f4a7c15u) | 1);
        event_timed_note(thread, NOTE_ARRIVE, 0);
    }
}

void event_from_site(uint32_t word, uintptr_t stack, uintptr_t address)
{
    struct thread *thread = current_thread();
    if (!thread)
        return;
    if (word & WORD_OTHER) {
        if (thread->logs)
            log_other_site(thread, word, stack, address);
        return;
    }
    if ((word & 3) != EVENT_EXIT && (thread->counts_for_recorder || thread->counts_for_program))
        count(thread, word >> EVENT_FUNCTION_SHIFT);
    if (!thread->logs)
        return;
    append(thread, word | event_stack_bits(stack) << EVENT_STACK_SHIFT, true);
    if (runtime.uses_tapes)
        tape_arm(thread, stack);
}

void event_from_branch_site(uintptr_t target, uintptr_t stack, uintptr_t address)
{
    /* The recorder may have set the module's flag, to bring a paused process here. */
    if (!current_thread())
        return;
    for (const struct module *module = modules; module; module = module->next) {
        size_t index = (target - (uintptr_t)module->functions) / sizeof *module->functions;
        if (index >= module->function_count || !module->first_id)
            continue;
        unsigned kind = target % sizeof *module->functions;
        if (!module->is_excluded[index] || kind == FTRACE_SITE_ARRIVE)
            event_from_site(event_site_word(module->first_id + (uint32_t)index, kind), stack,
                            address);
        return;
    }
}
