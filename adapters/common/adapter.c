#include "common/adapter.h"

#include <time.h>

enum { ROUNDS = 12 }; /* the first few warm the caches, and let the VM specialise */

static _Thread_local bool is_rehearsing;

ftrace_function adapter_define(const char *name, const char *file, int line)
{
    return is_rehearsing ? 0 : ftrace_define(name, file, line);
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The best round is the one that nothing interrupted. */
static double best_time(const struct rehearsal *rehearsal)
{
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        rehearsal->run(rehearsal->context);
        double spent = now_ns() - start;
        best = round && best < spent ? best : spent;
    }
    return best;
}

void adapter_calibrate(const struct rehearsal *rehearsal)
{
    is_rehearsing = true;
    double plain = best_time(rehearsal);
    rehearsal->hook(rehearsal->context);
    ftrace_guest_cost((best_time(rehearsal) - plain) / rehearsal->events);
    is_rehearsing = false;
}
