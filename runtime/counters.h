/* Each thread's own call counters, so that counting needs no atomic and shares no cache line. Heavy
 * code, under the process lock. */
#ifndef FTRACE_COUNTERS_H
#define FTRACE_COUNTERS_H

#include "plan.h"
#include "thread.h"

/* The tally that outlives the thread. NULL, with a loss, if there is no memory. */
struct tally *counters_for_program(struct thread *thread);
/* Gives a thread that follows the plan that page in each of its tallies. */
void counters_add_page(struct thread *thread, const struct plan *plan, uint32_t page);
/* Gives the current thread, whose stream is open, the pages in which wide sites count by
 * themselves. False if it cannot have them. */
bool counters_place_in_line(struct thread *thread, uint32_t pages);
/* Sends the thread's next counting stub to the slow path. */
void counters_disarm(struct thread *thread);
/* Writes every thread's sum for each id below `id_limit`, as counted for the program. */
void counters_sum(uint64_t *sums, uint32_t id_limit);

#endif
