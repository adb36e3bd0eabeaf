/* What the system says that a thread is blocked in. */
#ifndef FTRACE_RECORD_BLOCKAGE_H
#define FTRACE_RECORD_BLOCKAGE_H

#include <stdbool.h>
#include <stdint.h>

struct blockage {
    char call[32];
    char object[128]; /* a path, "pipe" or "socket"; or "" */
    /* The thread that it seems to wait for, by the id that its own process knows; or 0. Any word of
     * memory can look so: believe it only if there is such a thread. */
    uint32_t other;
    bool is_mutex; /* which that one holds. Else it waits for that one to end */
};

/* `tid` is in our namespace. False if the thread is not in a system call, or nothing is said. */
bool blockage_find(uint32_t tid, struct blockage *blockage);
/* Whether the process of `tid` has a thread of that id. */
bool blockage_has_thread(uint32_t tid, uint32_t other);

#endif
