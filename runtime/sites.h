/* Makes a module's patched sites do what a plan says. Heavy code, under the process lock. */
#ifndef FTRACE_SITES_H
#define FTRACE_SITES_H

#include "module.h"
#include "plan.h"

/* `is_alone` says that the process has no other thread. It may be left at any point, by a fork, and
 * run again. */
void sites_patch(struct module *module, const struct plan *plan, bool is_alone);

#endif
