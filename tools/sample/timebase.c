#include "sample/timebase.h"

enum { SECOND = 1000000000 };

void timebase_update(struct timebase *timebase)
{
    struct timebase_pair now = timebase->now = timebase->read(timebase->context);
    if (!timebase->old.ns)
        timebase->old = timebase->next_old = now;
    if (now.ns - timebase->next_old.ns > SECOND) {
        timebase->old = timebase->next_old;
        timebase->next_old = now;
    }
    if (now.ns > timebase->old.ns)
        timebase->ticks_per_ns =
            (double)(now.tick - timebase->old.tick) / (double)(now.ns - timebase->old.ns);
}

static uint64_t tick_after(const struct timebase *timebase, double ns)
{
    double ticks = ns * timebase->ticks_per_ns;
    if (ticks <= -(double)timebase->now.tick)
        return 0;
    return ticks < 0x1p62 ? timebase->now.tick + (uint64_t)(int64_t)ticks : UINT64_MAX;
}

uint64_t timebase_tick(const struct timebase *timebase, uint64_t ns)
{
    return tick_after(timebase, (double)(int64_t)(ns - timebase->now.ns));
}

uint64_t timebase_file_tick(const struct timebase *timebase, struct timespec time)
{
    struct timespec wall, monotonic;
    clock_gettime(CLOCK_REALTIME, &wall);
    clock_gettime(CLOCK_MONOTONIC, &monotonic);
    double seconds = (double)time.tv_sec - (double)wall.tv_sec + (double)monotonic.tv_sec;
    double ns = seconds * SECOND + (double)(time.tv_nsec - wall.tv_nsec + monotonic.tv_nsec);
    return tick_after(timebase, ns - (double)timebase->now.ns);
}
