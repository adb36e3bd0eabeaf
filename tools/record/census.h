/* Learns which threads have ended. One in another pid namespace knows only its ids there, so it is
 * first sought in /proc, among the processes that have the shared memory. */
#ifndef FTRACE_RECORD_CENSUS_H
#define FTRACE_RECORD_CENSUS_H

#include "base/map.h"
#include "base/memory.h"
#include "record/shared.h"

/* A thread that is watched. Set the first two fields, and zero the rest. */
struct watched {
    uint64_t owner;         /* as in struct slot */
    uint32_t pid_namespace; /* its inode, or 0 if unknown */
    uint32_t misses;        /* listings in a row that lacked it */
    uint64_t listing;       /* the last that it was sought in */
    uint64_t found;         /* pid << 32 | tid in our namespace, once known */
};

struct census_process {
    uint32_t pid, own_pid;
    bool is_examined;
    uint32_t pid_namespace;
    struct map threads; /* from own ids to ours; empty if it lacks the shared memory */
};

/* One listing of /proc, made only when a thread must be sought. Zero is none yet. */
struct census {
    ARRAY(struct census_process) processes;
    uint64_t listing;
    bool is_fresh, is_whole;
    uint64_t next_ns; /* listing takes at most a tenth of our time */
};

/* Lets the next search make a new listing. */
void census_expire(struct census *census);
/* It may be late to say so, but is never wrong. */
bool census_is_gone(struct census *census, const struct shared *shared, struct watched *thread);

/* In our namespace; 0 if it has not been found. */
static inline uint32_t census_pid(const struct watched *thread)
{
    return (uint32_t)((thread->owner & SLOT_UNSEEN ? thread->found : thread->owner) >> 32);
}

void census_free(struct census *census);

#endif
