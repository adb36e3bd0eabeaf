/* In place of sites.c, switches.c and tape.c. A Windows module has only branch sites, which its
 * flag turns on, and there is no recorder to tell of them or to move a sampled clock. */
#include "sites.h"
#include "switches.h"
#include "tape.h"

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

void tape_arm(struct thread *thread, uintptr_t stack) {}

uint64_t tape_news(const struct thread *thread)
{
    return 0;
}

void tape_before_fork(struct thread *thread) {}

void tape_forget_parent(void) {}

void tape_rehearse(struct thread *stand_in, void (*action)(void *argument), void *argument) {}
