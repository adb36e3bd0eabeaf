#include "plain.h"

#include <time.h>

double plain_cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void plain_apple(int milliseconds)
{
    SPIN_FOR(milliseconds);
}

void plain_melon(int milliseconds)
{
    SPIN_FOR(milliseconds + 0.5); /* or the compiler would fold the two into one */
}

unsigned plain_brief(unsigned seed)
{
    for (int i = 0; i < 200; i++)
        seed = seed * seed + 12345;
    return seed;
}
