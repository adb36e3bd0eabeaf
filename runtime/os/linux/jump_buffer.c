#include "jump_buffer.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <stddef.h>

#include "real.h"

enum { WORDS = sizeof(__jmp_buf) / sizeof(uintptr_t), BITS = 64 };

/* The stack pointer, xor a guard, is rotated left and stored in some word. */
struct hiding {
    unsigned word, rotation;
    uintptr_t guard;
};

/* Threads that learn at once store the same. */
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
    static const size_t depths[] = {0, 16, 96, 272};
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

bool jump_buffer_is_readable(void)
{
    if (state == UNTRIED) {
        void *save = real_function(WHICH__setjmp, NULL);
        state = save && learn(save) ? READABLE : UNREADABLE;
    }
    return state == READABLE;
}

uintptr_t jump_buffer_stack(const void *buffer)
{
    return reveal(&hiding, buffer);
}
