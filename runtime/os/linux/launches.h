/* Marks the recording when a program is started with an environment that does not lead to it. The
 * environment is the program's own choice, and so is left as it is. Safe after vfork(). */
#ifndef FTRACE_LAUNCHES_H
#define FTRACE_LAUNCHES_H

#include <stdbool.h>

/* At start-up, before the program can change its own environment. */
void launches_init(void);
/* With `searches`, a name with no slash is sought in PATH. */
void launches_check(const char *path, bool searches, char *const *environment);

#endif
