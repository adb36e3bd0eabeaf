/* Keeps the cost of timing within a share of each thread's processor time. A thread that has spent
 * more demotes the functions that it calls most, from timed to counted, for the whole process; and
 * those that become rare are promoted again. Heavy code, which does not hold the process lock. */
#ifndef FTRACE_BUDGET_H
#define FTRACE_BUDGET_H

#include "thread.h"

/* For a thread that times calls under a budget: whenever it is in the slow path, and as it ends, so
 * that many short threads cost no more than one long one. It may change the plan. */
void budget_review(struct thread *thread);

#endif
