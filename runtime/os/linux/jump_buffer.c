#include "jump_buffer.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <stddef.h>

#include "real.h"
#include "thread.h"

enum { WORDS = sizeof(__jmp_buf) / sizeof(uintptr_t), BITS = 64 };

/* The stack pointer, xor a guard, is rotated left and stored in some word. */
struct hiding {
    unsigned word, rotation;
    uintptr_t guard;
};

static struct hiding hiding;
static _Atomic enum { UNTRIED, READABLE, UNREADABLE } state;

/* interpose.S. Calls `function(buffer)` that many bytes deeper, and returns the stack pointer that
 * it saw. */
uintptr_t linux_stack_saved_by(void *buffer, void *function, size_t depth);

static uintptr_t reveal(const struct hiding *way, const void *buffer)
{
    uintptr_t hidden = ((const uintptr_t *)buffer)[way->word];
    return (hidden >> way->rotation | hidden << (-way->rotation % BITS)) ^ way->guard;
}

static bool learn(void *save)
{
    /* The last is on a stack of its own, so that the high bits are checked too. */
    static char far_stack[16 << 10];
    uintptr_t to_far_stack = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)(&far_stack + 1);
    const size_t depths[] = {0, 16, 96, 272, (to_far_stack + 15) / 16 * 16};
    enum { SAMPLES = sizeof depths / sizeof *depths };
    jmp_buf buffers[SAMPLES];
    uintptr_t stacks[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        stacks[i] = linux_stack_saved_by(buffers[i], save, depths[i]);
    for (unsigned tried = 0; tried < WORDS * BITS; tried++) {
        struct hiding way = {tried / BITS, tried % BITS, 0};
        way.guard = reveal(&way, buffers[0]) ^ stacks[0];
        size_t agreed = 1;
        while (agreed < SAMPLES && reveal(&way, buffers[agreed]) == stacks[agreed])
            agreed++;
        if (agreed == SAMPLES) {
            hiding = way;
            return true;
        }
    }
    return false;
}

/* As heavy code, which no signal interrupts, and whose calls to stand-ins are not logged. */
static void try_learning(struct thread *thread, void *save)
{
    (void)thread;
    process_lock();
    if (state == UNTRIED)
        state = save && learn(save) ? READABLE : UNREADABLE;
    process_unlock();
}

bool jump_buffer_is_readable(void)
{
    if (state == UNTRIED)
        thread_run(try_learning, real_function(WHICH__setjmp, NULL));
    return state == READABLE;
}

uintptr_t jump_buffer_stack(const void *buffer)
{
    return reveal(&hiding, buffer);
}
