/* Tells a recording what it has yet to learn of this process: who it is, its functions' names, and
 * which are demoted. Heavy code, under the process lock. */
#ifndef FTRACE_ANNOUNCE_H
#define FTRACE_ANNOUNCE_H

#include "plan.h"
#include "thread.h"

/* Moves the thread to the plan's recording, opens its stream there, and logs the news. False if
 * there is no recording, or the thread cannot log. */
bool announce(struct thread *thread, const struct plan *plan);
/* Has the thread leave its stream if that is in some other recording. */
void announce_leave_others(struct thread *thread, struct recording *recording);

#endif
