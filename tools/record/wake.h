/* Makes recorded processes enter the runtime, by the writes that each asks for in its own memory:
 * see struct wake_table. Each function returns 0, or the errno of a process that refused. */
#ifndef FTRACE_RECORD_WAKE_H
#define FTRACE_RECORD_WAKE_H

#include "record/counters.h"
#include "record/shared.h"

/* After the toggle has changed: every process starts or stops recording at its next call. */
int wake_all(struct shared *shared, bool is_on);
/* The thread's process reviews its demotions when one of these functions next returns. */
int wake_for_review(struct shared *shared, uint32_t tid, const id_list *ids);

bool wake_has_table(const struct shared *shared, uint32_t pid);
/* Makes the write through a descriptor of /proc/PID/mem, if what it expects is there. */
int wake_poke(int memory, const struct poke *poke);

#endif
