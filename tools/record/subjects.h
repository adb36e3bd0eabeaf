/* Whom a recording is of, and for how long: a command that it starts, or processes that are already
 * running. Their later children belong to it either way. */
#ifndef FTRACE_RECORD_SUBJECTS_H
#define FTRACE_RECORD_SUBJECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zero means the command. */
struct subjects {
    /* If one of these cannot be attached to, the recording does not begin. */
    const uint32_t *pids;
    size_t pid_count;
    /* Or every process, now or later, of which this is true. One that cannot be attached to is
     * passed over. It is called in a copy of the recorder, so it can keep no state for it. */
    bool (*includes)(uint32_t pid);
    /* After this long the processes are left running, as they are at SIGINT or SIGTERM. 0 is until
     * they end. */
    uint64_t duration_ns;
};

/* For `includes`: every process that the user may see, but those that run this very program. */
bool subjects_everyone(uint32_t pid);

static inline bool subjects_are_running(const struct subjects *subjects)
{
    return subjects->pid_count || subjects->includes;
}

#endif
