/* Brings the kernel's and the JITs' times onto the clock that events are stamped with. */
#ifndef FTRACE_SAMPLE_TIMEBASE_H
#define FTRACE_SAMPLE_TIMEBASE_H

#include <stdint.h>
#include <time.h>

struct timebase_pair {
    uint64_t tick, ns; /* CLOCK_MONOTONIC */
};

/* Times are reckoned from `now`, at the rate seen since `old`, which is a second or two behind. */
struct timebase {
    struct timebase_pair (*read)(void *context);
    void *context;
    struct timebase_pair old, next_old, now;
    double ticks_per_ns;
};

/* Call it twice before the others, and again whenever there are new times to convert. */
void timebase_update(struct timebase *timebase);
uint64_t timebase_tick(const struct timebase *timebase, uint64_t ns);
/* For a file's time, which is by the wall clock. */
uint64_t timebase_file_tick(const struct timebase *timebase, struct timespec time);

#endif
