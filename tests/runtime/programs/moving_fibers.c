/* Fibers, switched in assembly by a scheduler that is not traced, run on whichever thread is free.
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "../../cases/assembly_fibers/switch.h"

#define UNTRACED __attribute__((no_instrument_function, noinline))

enum { FIBERS = 5, THREADS = 3, TURNS = 200, STACK = 64 << 10 };

static struct fiber {
    void *place, *scheduler;
    atomic_flag is_running;
    int turns;
} fibers[FIBERS];
static _Thread_local struct fiber *starting;
static atomic_int turns;

static void even_leaf(void) {}
static void odd_leaf(void) {}

static void pause_fiber(struct fiber *fiber)
{
    switch_stacks(&fiber->place, fiber->scheduler);
}

static void even(struct fiber *fiber)
{
    for (;; pause_fiber(fiber))
        even_leaf();
}

static void odd(struct fiber *fiber)
{
    for (;; pause_fiber(fiber))
        odd_leaf();
}

static void begin(void)
{
    ((starting - fibers) % 2 ? odd : even)(starting);
}

UNTRACED static void *schedule(void *unused)
{
    for (int i = 0; turns < FIBERS * TURNS; i = (i + 1) % FIBERS) {
        struct fiber *fiber = starting = &fibers[i];
        if (atomic_flag_test_and_set(&fiber->is_running))
            continue;
        if (fiber->turns < TURNS) {
            fiber->turns++;
            turns++;
            switch_stacks(&fiber->scheduler, fiber->place);
        }
        atomic_flag_clear(&fiber->is_running);
        sched_yield();
    }
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < FIBERS; i++)
        fibers[i].place = prepare_stack(malloc(STACK), STACK, begin);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, schedule, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
