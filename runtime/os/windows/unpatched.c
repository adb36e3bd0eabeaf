/* In place of the files that patch sites, wake a process and keep a tape. A Windows module has only
 * branch sites, which its flag turns on, and there is no recorder to move a sampled clock. */
#include "site_table.h"
#include "sites.h"
#include "tape.h"
#include "tape_head.h"
#include "wake.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void site_table_read(struct module *module) {}

void sites_patch(struct module *module, const struct plan *plan, bool is_alone) {}

void wake_update(const struct plan *plan) {}

void tape_arm(struct thread *thread, uintptr_t stack) {}

void tape_before_fork(struct thread *thread) {}

uint64_t tape_head_news(const struct stream *stream)
{
    return 0;
}

void tape_head_unload(void) {}

void tape_head_rehearse(struct thread *stand_in, void (*action)(void *argument), void *argument) {}
