/* Has a handler interrupt a call at its first instruction, then at its second, and so on, by way of
 * the trap flag. The handler makes a few calls, or enough to go through every chunk. Before each
 * try the stream is padded, so that the call also meets every place near the end of a chunk. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>

#include "stepping.h"

enum { STEPS = 160, CHUNK_WORDS = 8192 };

static volatile long burst, targets, handler_leaves, pads, handled;

static void handler_leaf(void)
{
    handler_leaves++;
}
static void pad(void)
{
    pads++;
}

static __attribute__((noinline)) void target(void)
{
    for (volatile int i = 0; i < 1; i++)
        targets++;
}

static void handle(void)
{
    handled++;
    for (long i = 0; i < burst; i++)
        handler_leaf();
}

__attribute__((no_instrument_function)) static void on_trap(int number, siginfo_t *info,
                                                            void *context)
{
    (void)number;
    (void)info;
    if (!is_last_step(context))
        return;
    handle();
}

static void try_at(long step)
{
    start_stepping(step);
    target();
    await_last_step();
}

int main(void)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, 0);
    static const long bursts[] = {0, 3, CHUNK_WORDS, 2 * CHUNK_WORDS};
    for (int kind = 0; kind < 4; kind++) {
        burst = bursts[kind];
        for (long step = 0; step < STEPS; step++)
            try_at(step);
    }
    burst = 1;
    for (long try = 0; try < CHUNK_WORDS; try++) {
        for (long i = 0; i < try % 3; i++)
            pad();
        try_at(try % 7 * 5 + try % 5);
    }
    printf("%ld %ld %ld %ld\n", targets, handled, handler_leaves, pads);
    return 0;
}
