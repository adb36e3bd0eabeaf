/* In place of libcalls/, where the runtime is not a shared object of the ELF loader's. */
#include "libcalls.h"
#include "loss.h"
#include "plan.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void libcalls_link(struct thread *thread)
{
    const struct recording *recording = plan_in_force->recording;
    if (recording && recording->sink->follows && recording->sink->follows(recording, NULL))
        loss_add(DOUBT_NO_LIBCALLS);
}

bool libcalls_wants(const struct recording *recording, const struct catalog_entry *function)
{
    return false;
}

void *libcalls_frame_finder(const void *address)
{
    return NULL;
}
