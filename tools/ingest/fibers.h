/* Follows control from one stack to another, and back up a stack.
 *
 * setjmp, getcontext and swapcontext all leave a mark, keyed by the stack pointer that they save.
 * longjmp, setcontext and swapcontext all jump to one. A jump to a mark on another fiber suspends
 * this one, so coroutines built from either family need no case of their own. */
#ifndef FTRACE_INGEST_FIBERS_H
#define FTRACE_INGEST_FIBERS_H

#include "ingest/state.h"

void fibers_mark(struct stream *stream, uint64_t key);
void fibers_arrive(struct stream *stream, uint64_t key);
void fibers_jump(struct stream *stream, uint64_t key);
void fibers_switch_guest(struct stream *stream, uint64_t fiber);
/* Closes the frames of the functions that were demoted in any of those revisions. */
void fibers_close_demoted(struct stream *stream, uint32_t first, uint32_t last);
void fibers_fork(struct stream *stream, uint64_t key);
/* False if the parent has not got that far. */
bool fibers_inherit(struct stream *stream, uint64_t key);
void fibers_forget_forks(struct ingest *ingest);

/* For stacks.c. */
struct frame_stack *fibers_stack_of(struct fiber *fiber);
struct fiber *fibers_current(struct stream *stream);
void fibers_release(struct fiber *fiber);
/* Goes on with the fiber, or with a new one if that is NULL, and takes it from any thread that was
 * last seen on it. Guest frames stay with their threads: a VM says when it switches those. */
void fibers_switch_native(struct stream *stream, struct fiber *fiber);

/* When the thread ends, or its recording is cut. */
void fibers_leave(struct stream *stream);
void fibers_forget(struct ingest_process *process);

#endif
