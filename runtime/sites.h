/* Makes a module's patched sites do what a plan says. Heavy code, under the process lock. */
#ifndef FTRACE_SITES_H
#define FTRACE_SITES_H

#include "module.h"
#include "plan.h"

/* `policy` is that of its function's sites. */
static inline bool site_is_wanted(const struct plan *plan, const struct site *site,
                                  enum policy policy)
{
    if (site_is_entry(site))
        return policy != POLICY_OFF;
    /* Whatever becomes of a function's calls, these say where the frames above it end. */
    if (site->kind == FTRACE_SITE_ARRIVE || site->kind == FTRACE_SITE_LAND ||
        site->kind == FTRACE_SITE_UNWIND)
        return plan->policy == POLICY_TIME || plan->follows_callers;
    return policy == POLICY_TIME;
}

/* `is_alone` says that the process has no other thread. It may be left at any point, by a fork, and
 * run again. */
void sites_patch(struct module *module, const struct plan *plan, bool is_alone);
/* Unless a plan needs them, leaves them as the compiler did. */
void sites_unlink(struct module *module);

#endif
