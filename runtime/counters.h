/* Each thread's own call counters, so that counting needs no atomic and shares no cache line. */
#ifndef FTRACE_COUNTERS_H
#define FTRACE_COUNTERS_H

#include "thread.h"

/* Heavy code. Gives the thread the page in each place that it counts in. */
void counters_add_page(struct thread *thread, uint32_t page);

/* Under the process lock. */
void counters_disarm(struct thread *thread);
/* Writes every thread's sum for each id below `id_limit`, as counted for the program. */
void counters_sum(uint64_t *sums, uint32_t id_limit);

#endif
