/* In place of sites.c and switches.c. A Windows module has only branch sites, which its flag turns
 * on, and there is no recorder to tell of them. */
#include "sites.h"
#include "switches.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void sites_read(struct module *module) {}

void sites_link(struct module *module, const struct site_plan *plan) {}

void sites_switch(struct module *module, const struct site_plan *plan) {}

void sites_free(struct module *module) {}

bool switches_are_due(const struct module *module)
{
    return false;
}

void switches_announce(struct thread *thread, struct module *module) {}

void switches_withdraw(struct thread *thread, struct module *module) {}
