/* Tells the recorder how a child ended, which only its parent is sure to learn. Each stand-in calls
 * the real function, and leaves its result, its status and errno as they are. */
#ifndef FTRACE_REAPING_H
#define FTRACE_REAPING_H

#include "interposed.h"

/* For a function of KIND_WAIT. */
void *reaping_stand_in(enum interposed which);

#endif
