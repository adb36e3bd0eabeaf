/* Makes up a run, and writes it as the runtime and the recorder would. */
#ifndef RANDOM_RUN_H
#define RANDOM_RUN_H

#include "trace/trace.h"

/* A tick is a nanosecond in these traces, so times must come back exactly. */
struct expected_event {
    uint32_t function;
    bool is_entry;
    uint64_t ns;
};

struct random_run {
    ARRAY(struct expected_event) events;
    uint64_t calls;
};

/* Gaps run from nothing to hours, and the clock sometimes steps back. */
struct random_run random_run_write(const char *path, uint64_t seed, size_t events,
                                   uint32_t functions);
uint64_t random_below(uint64_t *state, uint64_t limit);

#endif
