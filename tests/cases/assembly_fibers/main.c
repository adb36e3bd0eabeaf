/* Fibers on small stacks that lie side by side, switched in assembly. They wait inside the same
 * function, have a large frame, hand over to each other, and leave their stacks to later ones. */
#include "switch.h"

enum { FIBERS = 4, STACK = 32 << 10, ROUNDS = 10, GENERATIONS = 3 };

static _Alignas(16) char stacks[FIBERS][STACK];
static void *places[FIBERS + 1]; /* the last is main's */
static int running = FIBERS;
static volatile int sink;

static void pass_to(int next)
{
    int self = running;
    running = next;
    switch_stacks(&places[self], places[next]);
}

static void left_leaf(void)
{
    sink++;
}
static void right_leaf(void)
{
    sink++;
}
static void between(void)
{
    sink++;
}

static void large(void)
{
    volatile char buffer[8192];
    buffer[sink % sizeof buffer] = 1;
    pass_to(FIBERS);
    right_leaf();
}

static void left(void)
{
    for (;;) {
        left_leaf();
        pass_to(running - 1);
    }
}

static void right(void)
{
    for (;;)
        large();
}

static void begin(void)
{
    if (running % 2)
        left();
    right();
}

int main(void)
{
    for (int generation = 0; generation < GENERATIONS; generation++) {
        for (int i = 0; i < FIBERS; i++)
            places[i] = prepare_stack(stacks[i], STACK, begin);
        for (int round = 0; round < ROUNDS; round++) {
            pass_to(3);
            pass_to(1);
            between();
        }
    }
    return 0;
}
