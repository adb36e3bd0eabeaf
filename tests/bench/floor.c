/* Prints the floor in nanoseconds: two reads of the cycle counter, the least that a timed call
 * costs. */
#include <stdio.h>
#include <time.h>
#include <x86intrin.h>

enum { PAIRS = 2000000 };

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(void)
{
    double start = now_ns();
    for (int i = 0; i < PAIRS; i++) {
        __rdtsc();
        __rdtsc();
    }
    printf("%f\n", (now_ns() - start) / PAIRS);
    return 0;
}
