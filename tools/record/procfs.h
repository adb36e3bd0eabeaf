/* What the kernel says of other processes, through /proc. Any of them may end at any moment. */
#ifndef FTRACE_RECORD_PROCFS_H
#define FTRACE_RECORD_PROCFS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* free(list.items) releases it. */
typedef ARRAY(uint32_t) pid_list;

/* False if /proc is missing or is another namespace's; and for the second, if it hides processes.
 */
bool procfs_is_ours(void);
bool procfs_is_whole(void);
pid_list procfs_processes(void);
pid_list procfs_descendants(void);
pid_list procfs_threads(uint32_t pid);
/* Our own, but for 0. */
pid_list procfs_descriptors(void);

/* The text of /proc/TID/NAME, for the caller to free; or NULL, with errno set. */
char *procfs_read(uint32_t tid, const char *name);
/* Where the value of a field such as "Uid" begins in the text of a `status`; "" if it has none. */
const char *procfs_field(const char *status, const char *name);
/* The id by which a thread knows itself, in its own pid namespace; 0 if it is gone. */
uint32_t procfs_own_id(uint32_t tid);

/* A segment here is one of System V's, or a session that is a file. This is whether the path in a
 * line of a `maps` is that of either. */
bool procfs_names_segment(const char *path);
/* Where the text of a `maps`, which may be NULL, has that segment; or 0. */
uint64_t procfs_find_segment(const char *maps, int segment);
/* Whether the process has that segment attached. One whose mappings we may not read is
 * taken to have it if it descends from us. */
bool procfs_may_hold(uint32_t pid, int segment);

#endif
