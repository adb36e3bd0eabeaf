/* What the two halves of the recorder's sink share. Heavy code. */
#ifndef FTRACE_SESSION_H
#define FTRACE_SESSION_H

#include "session_layout.h"
#include "sink.h"

extern struct session *session;
extern char *pool; /* NULL if it could not be attached */
extern uint32_t pool_chunks;
extern bool recorder_sees_ids; /* it is in our pid namespace */

/* session.c */
bool session_is_closed(void);
void session_ring_doorbell(void);
/* Returns when the word has changed, or soon. */
void session_await_change(_Atomic uint32_t *word, uint32_t seen);

/* pool.c: as in struct sink. */
bool pool_open_stream(struct thread *thread);
bool pool_take_chunk(struct thread *thread, struct chunk *chunk);
void pool_publish_chunk(struct thread *thread);
struct tape *pool_take_tape(struct thread *thread, uint32_t *chunk);
uint64_t *pool_take_counters(struct thread *thread, uint32_t *chunk);
struct slot *pool_slot(struct thread *thread);

#endif
