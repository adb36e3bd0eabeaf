/* THREADS threads each call one function CALLS times: `threads THREADS CALLS ROUNDS`.
 * ROUNDS is how long a call takes. */
#include <pthread.h>
#include <stdlib.h>

static long rounds;

static __attribute__((noinline)) long step(long value)
{
    for (volatile long i = 0; i < rounds; i++)
        value += i;
    return value;
}

static void *work(void *calls)
{
    long value = 0;
    for (long i = 0; i < (long)calls; i++)
        value = step(value);
    return (void *)value;
}

int main(int argc, char **argv)
{
    pthread_t threads[64];
    long count = argc == 4 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > 64)
        return 2;
    rounds = strtol(argv[3], NULL, 10);
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, (void *)strtol(argv[2], NULL, 10));
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
