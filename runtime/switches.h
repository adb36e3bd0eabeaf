/* A paused process runs none of our code, and has no thread of ours to hear the recorder's toggle.
 * So it tells the recorder which bytes would make it enter the runtime, the recorder writes them,
 * and the process does the rest. Heavy code, under the process lock.
 *
 * A null module stands for the guest API. */
#ifndef FTRACE_SWITCHES_H
#define FTRACE_SWITCHES_H

#include "module.h"
#include "thread.h"

bool switches_are_due(const struct module *module);
/* Within a pause of the log. */
void switches_announce(struct thread *thread, struct module *module);
/* Returns once the recorder can no longer write to the module. */
void switches_withdraw(struct thread *thread, struct module *module);

#endif
