/* Writes a snapshot with the program's own rights: the recorder only supplies its bytes. */
#ifndef FTRACE_SNAPSHOT_H
#define FTRACE_SNAPSHOT_H

#include "thread.h"

/* As in struct sink. */
bool snapshot_write(struct thread *thread, const char *path);

#endif
