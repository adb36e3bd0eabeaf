/* The recorder's side of the shared memory (runtime/session_layout.h). */
#ifndef FTRACE_RECORD_SHARED_H
#define FTRACE_RECORD_SHARED_H

#include "base/error.h"
#include "record/options.h"
#include "runtime/session_layout.h"

struct shared {
    struct session *session;
    char *pool;
    uint32_t pool_chunks;
    int id;
    bool is_passed; /* to running processes, as one file. `id` is then its inode */
    int descriptor;
    uint64_t nonce;
    uint32_t is_closed;
    char setting[48]; /* the value of SESSION_VARIABLE */
};

bool shared_create(struct shared *shared, const struct record_options *options,
                   enum event_clock clock, struct error *error);
/* Tells every process to run on unrecorded. */
void shared_close(struct shared *shared);

/* The rest is each system's own. The first is for shared_create(): it makes the zeroed memory, and
 * sets `setting`. */
bool shared_map(struct shared *shared, struct error *error);
/* The most chunks for a process that has this limit on its address space. */
uint32_t shared_chunks_within(uint64_t bytes);
/* Zeroes a chunk of the pool, and gives its memory back if that is possible. */
void shared_clear_chunk(void *chunk);
bool shared_is_in_use(const struct shared *shared);
void shared_destroy(struct shared *shared);

/* Sleeps until a thread rings, a signal comes or the time is up. */
void shared_sleep(struct shared *shared, uint32_t doorbell, long ns);
void shared_wake(_Atomic uint32_t *word);

#endif
