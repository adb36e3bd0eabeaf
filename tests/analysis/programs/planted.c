/* Of a million requests, number 777,777 burns CPU in rehash(). Twenty others are off the CPU for
 * longer, as a preempted call is. */
#include <time.h>

static volatile unsigned sink;

__attribute__((no_instrument_function)) static long cpu_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static void rehash(void)
{
    for (long end = cpu_now() + 30000000; cpu_now() < end;)
        sink++;
}

static void insert(int request)
{
    sink += request;
    if (request == 777777)
        rehash();
}

static void handle(int request)
{
    if (request % 50000 == 1)
        nanosleep(&(struct timespec){0, 40000000}, NULL);
    insert(request);
}

static void serve(void)
{
    for (int request = 1; request <= 1000000; request++)
        handle(request);
}

int main(void)
{
    serve();
    return 0;
}
