/* Marks the recording when a program is started with an environment that does not lead to it. The
 * environment is the program's own choice, and so is left as it is. Safe after vfork(). */
#ifndef FTRACE_LAUNCHES_H
#define FTRACE_LAUNCHES_H

#include <stdbool.h>

/* At start-up, before the program can change its own environment. */
void launches_init(void);
/* With `searches`, a name with no slash is sought in PATH. */
void launches_check(const char *path, bool searches, char *const *environment);

enum launched { LAUNCHED_NOTHING, LAUNCHED_OTHER, LAUNCHED_TAKES_PRELOAD /* and has sites */ };
enum launched launches_examine(const char *path, bool searches);
/* "" if it is not there. */
const char *launches_value(char *const *environment, const char *name);
/* The program's own strcmp() would count these calls, in every launch. */
bool launches_begins_with(const char *text, const char *start);
bool launches_contains(const char *text, const char *part);

/* The session that the process started under, or NULL, for the caller to detach. A process that has
 * nothing to record has not joined it, and does not by this. */
struct session *launches_borrow_session(void);

#endif
