/* Lets the recorder find the frames that a thread had open before it logged anything. */
#ifndef FTRACE_STACK_COPY_H
#define FTRACE_STACK_COPY_H

#include "thread.h"

/* Heavy code. Begins a pause of the log, as log_pause() does. The frames are dated from `since`,
 * or from now if that is 0. */
void stack_copy_log(struct thread *thread, uint64_t since);

#endif
