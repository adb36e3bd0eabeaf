/* Reports what the kernel would have, of a process that was running before we came. */
#ifndef FTRACE_SAMPLE_SOURCE_RUNNING_H
#define FTRACE_SAMPLE_SOURCE_RUNNING_H

#include "sample/source/source.h"

/* Its start, its threads and its code, all as of now. `watch` is called for each thread first, and
 * returns whether it will be sampled. */
void running_report(struct source *source, uint32_t pid, bool (*watch)(void *context, uint32_t tid),
                    void *context);

#endif
