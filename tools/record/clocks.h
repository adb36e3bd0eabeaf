/* The recorder's clocks: the one that events are stamped with, and the one that gives it a rate. */
#ifndef FTRACE_RECORD_CLOCKS_H
#define FTRACE_RECORD_CLOCKS_H

#include <time.h>

#include "runtime/event_layout.h"

enum { MILLISECOND = 1000000 };

struct clock_pair {
    uint64_t tick, ns;
};

uint64_t clocks_ns(clockid_t clock);
/* The best clock here. FTRACE_CLOCK=monotonic distrusts the cycle counter. */
enum event_clock clocks_choose(void);
struct clock_pair clocks_read(enum event_clock clock);
/* The same against CLOCK_MONOTONIC, by which the kernel and JITs tell the time of samples and code.
 */
struct clock_pair clocks_read_monotonic(enum event_clock clock);
uint64_t clocks_resolution(enum event_clock clock);

#endif
