/* This file is compiled without vector registers. */
#include "tape_head.h"

#include "arch.h"

_Thread_local struct tape_head tape_head OS_STATIC_TLS;

void tape_head_load(struct tape *tape)
{
    tape_head.cursor = tape->events;
    tape_head.limit = tape->events + TAPE_EVENTS - ARCH_ROW_LIMIT;
    tape_head.guard = 0;
}

uint64_t tape_head_news(const struct stream *stream)
{
    uint64_t start = stream->tape_start;
    const volatile struct tape *tape = stream->tape;
    if (!tape)
        return 0;
    /* An interrupted stub may have stored events that the cursor has yet to pass. */
    size_t used = ((uintptr_t)tape_head.cursor - (uintptr_t)tape) / sizeof *tape->events;
    while (used < TAPE_EVENTS && tape->events[used])
        used++;
    bool is_news = start == stream->tape_start && start + used > stream->tape_noted;
    return is_news && used <= TAPE_EVENTS ? start + used : 0;
}

void tape_head_unload(void)
{
    tape_head.limit = NULL;
}

void tape_head_rehearse(struct thread *stand_in, void (*action)(void *argument), void *argument)
{
    static struct tape scratch;
    static const uint64_t still_clock = 1;
    struct tape_head saved = tape_head;
    tape_head_load(&scratch);
    tape_head.tick = still_clock;
    tape_head.floor = 0;
    tape_head.ceiling = UINTPTR_MAX;
    stand_in->tape_clock = os_thread_offset(&still_clock);
    action(argument);
    tape_head = saved;
}
