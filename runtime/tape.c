/* This file is compiled without vector registers. */
#include "tape.h"

#include <stdatomic.h>

#include "log.h"
#include "runtime.h"

_Thread_local struct tape_head tape_head OS_STATIC_TLS;

uint64_t tape_news(const struct thread *thread)
{
    uint64_t start = thread->tape_start;
    const volatile struct tape *tape = thread->tape;
    if (!tape)
        return 0;
    /* An interrupted stub may have stored events that the cursor has yet to pass. */
    size_t used = ((uintptr_t)tape_head.cursor - (uintptr_t)tape) / sizeof *tape->events;
    while (used < TAPE_EVENTS && tape->events[used])
        used++;
    bool is_news = start == thread->tape_start && start + used > thread->tape_noted;
    return is_news && used <= TAPE_EVENTS ? start + used : 0;
}

static void load(struct tape *tape)
{
    tape_head.cursor = tape->events;
    tape_head.limit = tape->events + TAPE_EVENTS - ARCH_RUN_LIMIT;
    tape_head.guard = 0;
}

static void change_tape(struct thread *thread, void *unused)
{
    (void)unused;
    log_pause(thread);
    if (thread->tape)
        log_note(thread, NOTE_TAPE, 0);
    thread->tape_noted = thread->tape_start += TAPE_EVENTS;
    uint32_t chunk;
    struct tape *tape = thread->tape = runtime.sink->take_tape(thread, &chunk);
    if (tape) {
        tape->events[0] = 0;
        log_note(thread, NOTE_TAPE, chunk + 1);
        load(tape);
    } else {
        thread->lacks_tape = true;
        tape_head.limit = NULL;
    }
    log_resume(thread);
}

/* From a site this near, our own frames have overwritten what the stub or the signal had pushed. */
static bool is_abandoned(uintptr_t guard, uintptr_t stack)
{
    enum { BELOW = 512, ABOVE = 96 };
    return stack - (guard - BELOW) < BELOW + ABOVE;
}

void tape_arm(struct thread *thread, uintptr_t stack)
{
    if (!thread->fast_gap || thread->lacks_tape)
        return;
    uintptr_t guard = tape_head.guard;
    if (guard ? is_abandoned(guard, stack) : !thread->tape || tape_head.cursor >= tape_head.limit)
        thread_run(change_tape, NULL);
    tape_head.tick = thread->last_tick;
    if (thread->tape_clock || !thread->tape)
        return;
    thread->tape_clock = os_thread_offset(thread->sampled_clock);
    atomic_thread_fence(memory_order_seq_cst); /* pairs with thread_disarm() */
    if (!thread->fast_gap)
        thread->tape_clock = 0;
}

void tape_before_fork(struct thread *thread)
{
    thread->shares_tape |= tape_head.guard != 0;
}

void tape_forget_parent(void)
{
    tape_head.limit = NULL;
}

void tape_rehearse(struct thread *stand_in, void (*action)(void *argument), void *argument)
{
    static struct tape scratch;
    static const uint64_t still_clock = 1;
    struct tape_head saved = tape_head;
    load(&scratch);
    tape_head.tick = still_clock;
    stand_in->tape_clock = os_thread_offset(&still_clock);
    stand_in->lacks_tape = true;
    action(argument);
    tape_head = saved;
}
