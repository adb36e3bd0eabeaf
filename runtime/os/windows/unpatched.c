/* In place of the files that wake a process and keep a tape. Every site that is on runs the
 * runtime's code, and there are no stubs to write a tape. */
#include "tape.h"
#include "tape_head.h"
#include "wake.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void wake_update(const struct plan *plan) {}

void tape_arm(struct thread *thread, uintptr_t stack) {}

void tape_before_fork(struct thread *thread) {}

uint64_t tape_head_news(const struct stream *stream)
{
    return 0;
}

void tape_head_unload(void) {}

void tape_head_rehearse(struct thread *stand_in, void (*action)(void *argument), void *argument) {}
