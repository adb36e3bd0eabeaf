/* A progress bar on standard error, drawn only on a terminal and only for long work. */
#ifndef FTRACE_PRESENT_PROGRESS_H
#define FTRACE_PRESENT_PROGRESS_H

#include <stdbool.h>

/* For replay_options.progress. */
bool progress_show(void *unused, double done);
/* Must come before any other output. */
void progress_clear(void);

#endif
