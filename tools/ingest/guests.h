/* Guest calls that leave the stack and come back, and what a VM's adapter costs. */
#ifndef FTRACE_INGEST_GUESTS_H
#define FTRACE_INGEST_GUESTS_H

#include "ingest/state.h"

/* `call` is the program's address for the call, or 0. */
void guests_suspend(struct stream *stream, uint32_t function, uint64_t call);
void guests_resume(struct stream *stream, uint32_t function, uint64_t call);
void guests_forget(struct ingest_process *process);

/* For every thread of the stream's process, in 1/256 ns. */
void guests_set_cost(struct stream *stream, uint32_t cost);

#endif
