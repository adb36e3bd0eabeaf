/* A thread in a container gives the ids that it has there. The user, the sampler and /proc know it
 * by those that it has here. */
#ifndef FTRACE_RECORD_ATTACH_HOST_IDS_H
#define FTRACE_RECORD_ATTACH_HOST_IDS_H

#include "base/map.h"
#include "record/shared.h"

/* Set the first, and zero the rest. */
struct host_ids {
    const struct shared *shared;
    struct map processes; /* by serial */
};

/* What has ended by now keeps the id that it gave. */
struct blob_thread host_ids_find(struct host_ids *ids, const struct slot *slot,
                                 struct blob_thread given);
void host_ids_forget(struct host_ids *ids, uint32_t process);
void host_ids_free(struct host_ids *ids);

#endif
