/* A thread's slot in the session, and its chunks of the pool. As in struct sink. */
#ifndef FTRACE_POOL_H
#define FTRACE_POOL_H

#include "recording.h"

bool pool_open_stream(struct thread *thread);
bool pool_take_chunk(struct thread *thread, struct chunk *chunk);
void pool_publish_chunk(struct thread *thread);
struct tape *pool_take_tape(struct thread *thread, uint32_t *chunk);
uint64_t *pool_take_counters(struct thread *thread, uint32_t pages, bool may_refuse,
                             uint32_t *chunk);
struct slot *pool_slot(struct thread *thread);
/* For a while, and for no hook to write to. NULL if there is none. */
void *pool_borrow_chunk(struct thread *thread, uint32_t *chunk);
void pool_return_chunk(struct thread *thread, uint32_t chunk);

#endif
