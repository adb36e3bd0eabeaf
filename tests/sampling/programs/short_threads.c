/* Does the same work in 2,000 threads, one after another, as in one. Each takes about 100 µs. */
#include <pthread.h>

#include "plain.h"

enum { THREADS = 2000, BATCH = 20 };

static inline __attribute__((always_inline)) void work(void)
{
    for (double end = plain_cpu_ms() + 0.1; plain_cpu_ms() < end;)
        SPIN(5000)
}

__attribute__((noinline)) static void *in_many(void *unused)
{
    work();
    return unused;
}

__attribute__((noinline)) static void in_one(void)
{
    for (int i = 0; i < THREADS; i++)
        work();
}

int main(void)
{
    for (int i = 0; i < THREADS / BATCH; i++) {
        pthread_t threads[BATCH];
        for (int at = 0; at < BATCH; at++)
            pthread_create(&threads[at], NULL, in_many, NULL);
        for (int at = 0; at < BATCH; at++)
            pthread_join(threads[at], NULL);
    }
    in_one();
    return 0;
}
