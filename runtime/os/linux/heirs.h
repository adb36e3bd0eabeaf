/* Lets a recorder that has attached to this process record, from its first call, a traced program
 * that this starts. That is given the runtime by LD_PRELOAD, and waits in its constructor for the
 * recorder to find it. Any other program is started as it would have been. */
#ifndef FTRACE_HEIRS_H
#define FTRACE_HEIRS_H

#include "interposed.h"
#include "session.h"

/* Last in the constructor. It is here that such a program waits. */
void heirs_init(void);
/* As that recording starts. True if this process has been waiting for it. */
bool heirs_begin(const struct session_recording *ours);
/* What stands in for a function that starts a program, while that recording lasts; or NULL. */
void *heirs_stand_in(enum interposed which);

#endif
