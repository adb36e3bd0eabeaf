/* Spends argv[1] ms of CPU time in one call, which calls only a tiny function. Prints how many
 * calls that was, and its whole CPU time. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile unsigned state;
static long turns;

static void turn(void)
{
    state = state * 31 + 7;
}

static void grind(long ms)
{
    while (clock() < ms * (CLOCKS_PER_SEC / 1000))
        for (int i = 0; i < 1000000; i++, turns++)
            turn();
}

int main(int argc, char **argv)
{
    grind(argc > 1 ? strtol(argv[1], NULL, 10) : 0);
    printf("%ld %ld\n", turns, clock() * (1000000000 / CLOCKS_PER_SEC));
    return 0;
}
