/* Turns on the value sites of the functions whose parameters and results a recording keeps. Heavy
 * code, under the process lock. */
#ifndef FTRACE_ARGUMENTS_H
#define FTRACE_ARGUMENTS_H

#include "module.h"
#include "plan.h"

/* Defines the keys that the recording needs of a traced module, so it comes before announce(). */
void arguments_choose(struct module *module, const struct recording *recording);
/* Along with the module's other sites. */
void arguments_patch(const struct module *module, const struct plan *plan);
/* Whether the recording keeps any value of the function, which must then stay timed. */
bool arguments_are_kept(const struct recording *recording, uint32_t id);

#endif
