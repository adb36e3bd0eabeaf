/* A Windows module has no value sites. */
#include "arguments.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void arguments_choose(struct module *module, const struct recording *recording) {}

void arguments_patch(const struct module *module, const struct plan *plan) {}

bool arguments_are_kept(const struct recording *recording, uint32_t id)
{
    return false;
}
