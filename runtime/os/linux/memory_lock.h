/* mlockall() would count a recorder's shared memory against the program's limit, or pin all of it.
 */
#ifndef FTRACE_MEMORY_LOCK_H
#define FTRACE_MEMORY_LOCK_H

#include <stdbool.h>

/* Whether the stand-in must call the function below. If a recorder has started the process, it is
 * joined now, since MCL_FUTURE would lock what that maps. */
bool memory_lock_is_ours(void);
/* mlockall(), for all but that memory. */
int memory_lock_all(int flags);

#endif
