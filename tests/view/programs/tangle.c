/* Usage: tangle [ROUNDS]. Recursion of every shape, chosen by a fixed sequence, on two threads and
 * with some sleep. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static _Thread_local unsigned seed, naps;
static long rounds = 6;

static void dispatch(int depth);

static void leaf(int depth)
{
    if (depth == 4 && naps++ < 100)
        usleep(200);
}

static void twice(int depth)
{
    dispatch(depth - 1);
    dispatch(depth - 1);
}

static void itself(int depth)
{
    if (depth > 0)
        itself(depth - 2);
    dispatch(depth - 2);
}

static void guarded(int depth)
{
    leaf(depth);
    twice(depth);
}

static void dispatch(int depth)
{
    static void (*const choices[])(int) = {leaf, twice, itself, guarded};
    seed = seed * 1103515245 + 12345;
    choices[depth > 0 ? (seed >> 16) % 4 : 0](depth);
}

static void *start(void *first)
{
    seed = first ? 1 : 2;
    for (long i = 0; i < rounds; i++)
        dispatch(4);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        rounds = atol(argv[1]);
    pthread_t thread;
    pthread_create(&thread, NULL, start, NULL);
    start(&thread);
    return pthread_join(thread, NULL);
}
