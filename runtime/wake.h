/* Keeps the lists by which the recorder can make this process enter the runtime: see struct
 * wake_table. Heavy code, under the process lock. */
#ifndef FTRACE_WAKE_H
#define FTRACE_WAKE_H

#include "module.h"
#include "plan.h"

/* Brings the lists into line with the plan, the modules and their stubs. Returns once the recorder
 * can no longer write to a module that has been removed. */
void wake_update(const struct plan *plan);

#endif
