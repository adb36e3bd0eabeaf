/* The kernel's side of sampling: a CPU clock on a process and all its descendants, and what they
 * map, start and rename. */
#ifndef FTRACE_SAMPLE_PERF_H
#define FTRACE_SAMPLE_PERF_H

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/* About 4,000 a second, and prime, so as not to keep step with a program's own timers. */
#define PERF_PERIOD_NS 250007

struct perf_report {
    enum { PERF_SAMPLED, PERF_MAPPED, PERF_FORKED, PERF_EXECED, PERF_RENAMED, PERF_EXITED } what;
    uint32_t pid, tid;
    uint32_t parent_pid, parent_tid; /* FORKED */
    uint64_t ns;                     /* CLOCK_MONOTONIC */
    uint64_t address;                /* SAMPLED, MAPPED */
    uint64_t size, offset;           /* MAPPED */
    const char *text;                /* a path or a name; valid during the callback */
};

/* Sampling begins when `pid` next calls exec. NULL if the kernel refuses. */
struct perf *perf_open(pid_t pid, struct error *error);
/* Delivers what has arrived, in no order. Returns how many times reports were lost meanwhile. */
uint64_t perf_read(struct perf *perf, void (*take)(void *context, const struct perf_report *report),
                   void *context);
void perf_close(struct perf *perf);

#endif
