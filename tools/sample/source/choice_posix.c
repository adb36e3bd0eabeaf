#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "sample/source/source.h"

void *source_choose(struct source *source, pid_t pid, const struct source_kind **kind,
                    struct error *error)
{
    *kind = &source_perf;
    void *self = source_perf.open(source, pid);
    if (self)
        return self;
    char first_failure[80];
    snprintf(first_failure, sizeof first_failure, "%s", strerror(errno));
    *kind = &source_ptrace;
    if (!(self = source_ptrace.open(source, pid)))
        fail(error,
             "the kernel forbids sampling, both by perf_event_open (%s) and by ptrace (%s). Allow "
             "the "
             "first:\n  sudo sysctl kernel.perf_event_paranoid=2\nA container also needs "
             "`docker run --cap-add PERFMON`.",
             first_failure, strerror(errno));
    return self;
}
