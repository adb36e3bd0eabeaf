/* Functions that last from 10 us to a second, and one that sleeps. Each measures itself, and the
 * program prints "name wall_ns cpu_ns" for each call, so that load on the machine cannot matter. */
#include <stdio.h>
#include <time.h>

#define UNTRACED __attribute__((no_instrument_function))

UNTRACED static long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

UNTRACED static long spin(long ns)
{
    long start = now(CLOCK_MONOTONIC), end;
    while ((end = now(CLOCK_MONOTONIC)) < start + ns)
        continue;
    return end - start;
}

#define LASTS(name, ns)    \
    static long name(void) \
    {                      \
        return spin(ns);   \
    }

LASTS(ten_us, 10000)
LASTS(hundred_us, 100000)
LASTS(one_ms, 1000000)
LASTS(thirty_ms, 30000000)
LASTS(one_s, 1000000000)

static long sleeps(void)
{
    long start = now(CLOCK_MONOTONIC);
    nanosleep(&(struct timespec){0, 200000000}, NULL);
    return now(CLOCK_MONOTONIC) - start;
}

UNTRACED static void measure(const char *name, long (*function)(void), int calls)
{
    for (int i = 0; i < calls; i++) {
        long cpu = now(CLOCK_THREAD_CPUTIME_ID), wall = function();
        printf("%s %ld %ld\n", name, wall, now(CLOCK_THREAD_CPUTIME_ID) - cpu);
    }
}

int main(void)
{
    measure("ten_us", ten_us, 501);
    measure("hundred_us", hundred_us, 101);
    measure("one_ms", one_ms, 21);
    measure("thirty_ms", thirty_ms, 3);
    measure("one_s", one_s, 1);
    measure("sleeps", sleeps, 3);
    return 0;
}
