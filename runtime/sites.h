/* Turns one module's patched sites on and off. Heavy code, under the process lock. */
#ifndef FTRACE_SITES_H
#define FTRACE_SITES_H

#include "module.h"

/* Reads the site table, which can be done only before any site is linked. */
void sites_read(struct module *module);
/* Points the sites at the plan's stubs, if they are off and will be needed. Sites that are already
 * on keep their stubs: every kind does the right thing, if more slowly. */
void sites_link(struct module *module, const struct site_plan *plan);
void sites_switch(struct module *module, const struct site_plan *plan);
/* For a module that has left memory. */
void sites_free(struct module *module);

static inline bool site_is_entry(const struct site *site)
{
    return site->kind == FTRACE_SITE_ENTER || site->kind == FTRACE_SITE_LEAF;
}

#endif
