/* Reads the clock over and over. At each SIGUSR1 it prints the longest time between two readings
 * since the last, in microseconds. */
#include <signal.h>
#include <stdio.h>
#include <time.h>

static volatile sig_atomic_t is_asked;

static void ask(int signal)
{
    is_asked = signal;
}

static long now_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

int main(void)
{
    signal(SIGUSR1, ask);
    for (long longest = 0;;) {
        is_asked = 0;
        printf("%ld\n", longest);
        fflush(stdout);
        longest = 0;
        for (long last = now_us(), now; !is_asked; last = now)
            if ((now = now_us()) - last > longest)
                longest = now - last;
    }
}
