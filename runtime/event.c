/* This file is compiled without vector registers, and calls nothing outside the runtime. */
#include "event.h"

#include <stdatomic.h>

#include "budget.h"
#include "callers.h"
#include "chunk.h"
#include "counters.h"
#include "follow.h"
#include "log.h"
#include "module.h"
#include "os.h"
#include "stacks.h"
#include "tape.h"
#include "tape_head.h"

_Static_assert(FTRACE_SITE_ENTER + EVENT_ENTER == EVENT_ENTER &&
                   FTRACE_SITE_EXIT + EVENT_ENTER == EVENT_EXIT &&
                   FTRACE_SITE_LEAF + EVENT_ENTER == EVENT_LEAF,
               "site_word() maps one to the other");

_Static_assert((int)NOTE_SITE_UNWIND == FTRACE_SITE_UNWIND &&
                   (int)NOTE_SITE_TAIL == FTRACE_SITE_TAIL,
               "the recorder knows them by these numbers");

struct pending_word {
    uint64_t word;
    bool is_timed;
};

static void refresh(struct thread *thread, void *unused)
{
    (void)unused;
    if (follow_is_due(thread))
        follow_plan(thread);
    if (thread->policy != POLICY_TIME || !thread->recording->budget)
        return;
    budget_review(thread);
    if (follow_is_due(thread))
        follow_plan(thread);
}

/* NULL inside the runtime. */
static struct thread *current_thread(void)
{
    struct thread *thread = os_self();
    if (thread == &thread_busy)
        return NULL;
    if (!thread->is_stand_in && follow_is_due(thread))
        thread_run(refresh, NULL);
    return os_self();
}

static void write_pending(struct thread *thread, void *argument)
{
    const struct pending_word *pending = argument;
    refresh(thread, NULL);
    if (thread->policy == POLICY_TIME)
        log_word(thread, pending->word, pending->is_timed);
}

static uint64_t read_clock(const struct recording *recording)
{
    switch (recording->clock) {
    case EVENT_CLOCK_CYCLES:
        return arch_ticks();
    case EVENT_CLOCK_SAMPLED:
        return *(const volatile uint64_t *)recording->sampled_clock;
    default:
        return os_monotonic_ns();
    }
}

/* The cursor was read before the clock, so a handler that logs a later time in between also takes
 * the slot. */
static inline bool try_append(struct thread *thread, uint64_t cursor, uint64_t word, bool is_timed)
{
    const struct recording *recording = *(struct recording *volatile *)&thread->recording;
    if (!is_timed || !recording)
        return recording && chunk_append(thread, cursor, word);
    uint64_t now = read_clock(recording);
    if (now - thread->last_tick >= recording->gap ||
        !chunk_append(thread, cursor, word | now << EVENT_TIME_SHIFT))
        return false;
    thread->last_tick = now;
    return true;
}

/* The cursor is read once, before the tape is. So the word cannot land among a handler's events, of
 * which some may be in the stream and the rest on the tape. */
static void append(struct thread *thread, uint64_t word, bool is_timed)
{
    uint64_t cursor = thread->cursor;
    uint64_t position = thread->stream.tape ? tape_head_news(&thread->stream) : 0;
    if (position && try_append(thread, cursor, note_word(NOTE_TAPE_AT, position), false)) {
        thread->stream.tape_noted = position;
        cursor += sizeof word;
        position = 0;
    }
    if ((position || !try_append(thread, cursor, word, is_timed)) && !thread->is_stand_in)
        thread_run(write_pending, &(struct pending_word){word, is_timed});
}

struct thread *event_logger(void)
{
    /* As the hooks do: any change of plan would have disarmed it. */
    if (os_self()->fast_gap)
        return os_self();
    struct thread *thread = plan_in_force->policy == POLICY_TIME ? current_thread() : NULL;
    return thread && thread->policy == POLICY_TIME ? thread : NULL;
}

static __attribute__((noinline)) void append_new(struct thread *thread, enum repeat_kind kind,
                                                 uint64_t word, uint64_t argument)
{
    uint64_t cursor = thread->cursor;
    if (argument)
        append(thread, argument, false);
    append(thread, word, kind == REPEAT_CLOSING);
    repeats_add(&thread->stream.repeats, cursor, cursor + (argument ? 2 : 1) * sizeof word, kind,
                argument ? argument : word);
}

/* Appends a word, which may have an argument, unless that would tell the reader nothing. Calls on a
 * tape do not move the cursor, so a thread that has one never knows. */
static inline __attribute__((always_inline)) void
append_once(struct thread *thread, enum repeat_kind kind, uint64_t word, uint64_t argument)
{
    uint64_t key = argument ? argument : word;
    if (thread->stream.tape || !repeats_has(&thread->stream.repeats, thread->cursor, kind, key))
        append_new(thread, kind, word, argument);
}

void event_note(struct thread *thread, enum note note, uint64_t value)
{
    if (note == NOTE_MARK)
        append_once(thread, REPEAT_MARK, note_word(note, value), 0);
    else
        append(thread, note_word(note, value), false);
}

void event_timed_note(struct thread *thread, enum note note, uint64_t value)
{
    append(thread, note_word(note, low_bits(value, NOTE_TIMED_VALUE_BITS)), true);
}

void event_fiber_switch(struct thread *thread, enum note note, uint64_t argument, bool is_switch)
{
    event_note(thread, NOTE_ARGUMENT, argument);
    event_timed_note(thread, note,
                     is_switch || this_process->fiber_switches ? ++this_process->fiber_switches
                                                               : 0);
}

struct stack_check {
    uintptr_t stack;
    bool has_moved;
};

static void look_at_stack(struct thread *thread, void *argument)
{
    struct stack_check *check = argument;
    if (thread->policy != POLICY_TIME || follow_is_due(thread))
        return;
    log_pause(thread);
    check->has_moved = stacks_move(thread, check->stack);
    log_resume(thread);
}

void event_check_stack(struct thread *thread, uintptr_t stack, uint32_t id)
{
    if (__builtin_expect(!stacks_is_outside(thread, stack), 1))
        return;
    struct stack_check check = {stack, false};
    thread_run(look_at_stack, &check);
    if (check.has_moved) {
        event_note(thread, NOTE_ARGUMENT, id);
        event_fiber_switch(thread, NOTE_STACK, thread->stack_place, true);
    }
}

static void add_counter_page(struct thread *thread, void *argument)
{
    process_lock();
    follow_plan_locked(thread);
    counters_add_page(thread, plan_in_force, *(const uint32_t *)argument);
    process_unlock();
}

static void count(struct thread *thread, enum tally_owner owner, uint32_t function)
{
    uint32_t page = function >> COUNTER_PAGE_SHIFT;
    if (!thread->has_counter_page[page])
        thread_run(add_counter_page, &page);
    const struct tally *tally = *(struct tally *volatile *)&thread->tallies[owner];
    uint64_t *counters = tally ? *(uint64_t *const volatile *)&tally->pages[page] : NULL;
    if (counters)
        arch_increment(&counters[function % COUNTER_PAGE_SIZE]);
}

/* The current thread, and the function's limit in the plan that the thread follows. */
static inline struct thread *thread_with_limit(uint32_t function, enum policy *limit)
{
    for (;;) {
        struct thread *thread = current_thread();
        const struct plan *plan = plan_in_force;
        *limit = POLICY_TIME;
        if (!thread || thread->is_stand_in || !plan->limits)
            return thread;
        *limit = plan_limit(plan, function);
        atomic_thread_fence(memory_order_acquire);
        if (thread->generation == plan_in_force->generation || !thread->generation)
            return thread;
    }
}

enum policy event_policy(uint32_t function)
{
    enum policy limit;
    const struct thread *thread = thread_with_limit(function, &limit);
    if (!thread)
        return POLICY_OFF;
    return limit < thread->policy ? limit : thread->policy;
}

static void log_other_site(struct thread *thread, uint32_t word, uintptr_t stack, uintptr_t address)
{
    uint64_t function = low_bits(word, EVENT_FUNCTION_BITS);
    event_check_stack(thread, stack, 0);
    switch ((word & ~WORD_OTHER) >> WORD_KIND_SHIFT) {
    case FTRACE_SITE_REENTER:
        event_note(thread, NOTE_ARGUMENT, event_stack_bits(stack));
        event_timed_note(thread, NOTE_REENTER, function);
        break;
    case FTRACE_SITE_LAND:
        event_timed_note(thread, NOTE_LAND, function);
        break;
    case FTRACE_SITE_UNWIND:
        append_once(
            thread, REPEAT_CLOSING,
            note_word(NOTE_SITE, (uint64_t)FTRACE_SITE_UNWIND << 32 | event_stack_bits(stack)), 0);
        break;
    case FTRACE_SITE_TAIL:
        event_timed_note(thread, NOTE_SITE, (uint64_t)FTRACE_SITE_TAIL << 32 | function);
        break;
    default:
        /* Inlined frames share a stack pointer, so the key has the site in it too. It is odd, and
         * so never that of a mark left by setjmp itself. */
        append_once(thread, REPEAT_CLOSING, note_word(NOTE_ARRIVE, 0),
                    note_word(NOTE_ARGUMENT, (stack ^ address * 0x9e3779b97f4a7c15u) | 1));
    }
}

void event_from_site(uint32_t word, uintptr_t stack, uintptr_t address)
{
    if (word & WORD_OTHER) {
        struct thread *thread = os_self()->fast_gap ? os_self() : current_thread();
        if (thread && thread->tallies[FOR_PROGRAM])
            callers_follow(thread, (word & ~WORD_OTHER) >> WORD_KIND_SHIFT,
                           low_bits(word, EVENT_FUNCTION_BITS), stack);
        if (thread && thread->policy == POLICY_TIME)
            log_other_site(thread, word, stack, address);
        return;
    }
    uint32_t function = word >> EVENT_FUNCTION_SHIFT;
    enum policy limit;
    struct thread *thread = thread_with_limit(function, &limit);
    if (!thread || limit == POLICY_OFF)
        return;
    enum policy policy = limit < thread->policy ? limit : thread->policy;
    if (thread->tallies[FOR_PROGRAM]) {
        if ((word & 3) != EVENT_EXIT)
            count(thread, FOR_PROGRAM, function);
        callers_follow(thread, (word & 3) - EVENT_ENTER, function, stack);
    }
    if ((word & 3) != EVENT_EXIT && policy == POLICY_COUNT)
        count(thread, FOR_RECORDING, function);
    if (policy == POLICY_TIME) {
        event_check_stack(thread, stack, (word & 3) == EVENT_EXIT ? 0 : function);
        append(thread, word | event_stack_bits(stack) << EVENT_STACK_SHIFT, true);
        if (ARCH_HAS_TAPE && !thread->stream.lacks_tape)
            tape_arm(thread, stack);
    }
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
        uint32_t id = module->first_id + (uint32_t)index;
        enum ftrace_site_kind kind = ftrace_site_kind_of(target % sizeof *module->functions);
        if ((kind != FTRACE_SITE_REENTER && kind != FTRACE_SITE_TAIL) ||
            event_policy(id) == POLICY_TIME || callers.period)
            event_from_site(site_word(id, kind), stack, address);
        return;
    }
}
