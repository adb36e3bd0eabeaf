/* Brings one thread into line with the plan in force. */
#ifndef FTRACE_FOLLOW_H
#define FTRACE_FOLLOW_H

#include "control.h"

/* Remembered even while nothing is recorded, since a region may begin inside a coroutine. */
extern _Thread_local const void *guest_fiber OS_STATIC_TLS;
/* Set around fork(), and so still set in the child until it claims its parent's stack. */
extern _Thread_local uint64_t fork_key OS_STATIC_TLS;

/* Heavy code, with the process lock and without it. */
void follow_plan_locked(struct thread *thread);
void follow_plan(struct thread *thread);

/* Light code. */
static inline bool follow_is_due(const struct thread *thread)
{
    const struct plan *plan = plan_in_force;
    return thread->generation != plan->generation || control_has_mail(plan->recording);
}

#endif
