/* This file is compiled without vector registers. */
#include "tape.h"

#include <stdatomic.h>

#include "log.h"
#include "recording.h"
#include "stacks.h"
#include "tape_head.h"

static void change_tape(struct thread *thread, void *unused)
{
    (void)unused;
    if (!thread->fast_gap) /* a handler has changed the plan since */
        return;
    log_pause(thread);
    if (thread->stream.tape)
        log_note(thread, NOTE_TAPE, 0);
    thread->stream.tape_noted = thread->stream.tape_start += TAPE_EVENTS;
    uint32_t chunk;
    struct tape *tape = thread->stream.tape = thread->recording->sink->take_tape(thread, &chunk);
    if (tape) {
        tape->events[0] = 0;
        log_note(thread, NOTE_TAPE, chunk + 1);
        tape_head_load(tape);
    } else {
        thread->stream.lacks_tape = true;
        tape_head_unload();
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
    if (!thread->fast_gap || thread->stream.lacks_tape)
        return;
    /* Stubs check the stack only at calls, and a fiber that resumes may begin with a return. */
    if (stacks_are_several && !stacks_are_announced) {
        thread->tape_clock = 0;
        return;
    }
    tape_head.floor = thread->outside.size ? thread->outside.start + thread->outside.size : 0;
    tape_head.ceiling = thread->outside.size ? thread->outside.start : UINTPTR_MAX;
    uintptr_t guard = tape_head.guard;
    if (guard ? is_abandoned(guard, stack)
              : !thread->stream.tape || tape_head.cursor >= tape_head.limit)
        thread_run(change_tape, NULL);
    tape_head.tick = thread->last_tick;
    if (thread->tape_clock || !thread->stream.tape)
        return;
    thread->tape_clock = os_thread_offset(thread->sampled_clock);
    atomic_thread_fence(memory_order_seq_cst); /* pairs with thread_disarm() */
    if (!thread->fast_gap)
        thread->tape_clock = 0;
}

void tape_before_fork(struct thread *thread)
{
    thread->stream.shares_tape |= tape_head.guard != 0;
}
