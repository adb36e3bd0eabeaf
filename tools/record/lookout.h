/* Finds what threads wait for. One that has logged nothing for a while is looked at from outside,
 * which costs it nothing, and its innermost call is given what it was most often seen blocked in.
 */
#ifndef FTRACE_RECORD_LOOKOUT_H
#define FTRACE_RECORD_LOOKOUT_H

#include "ingest/ingest.h"
#include "record/blockage.h"
#include "record/census.h"

/* How often the recorder should make a round, while one says so. */
enum { LOOKOUT_PERIOD_NS = 2000000 };

/* What is known of one thread. Zero is nothing. */
struct waiter {
    uint64_t since_tick, looked_tick; /* its last event, and the last look since then */
    ARRAY(struct sighting) sightings;
};

struct lookout_thread {
    struct stream *stream;
    const struct watched *ids;
    struct waiter *waiter;
};

/* Set the first four, and zero the rest. */
struct lookout {
    const struct writer *writer;
    void *context;
    /* False if there is no such thread, or it cannot be watched now. */
    bool (*find)(void *context, size_t index, struct lookout_thread *thread);
    /* Reads all that it has logged. False if it could not. */
    bool (*catch_up)(void *context, size_t index);

    uint64_t round_tick, lively_tick; /* the second: when any thread was last seen to have moved */
    size_t next, looks;               /* where the last round ended, and how many it made */
};

bool lookout_is_due(const struct lookout *lookout, size_t thread_count);
/* Comes when the threads' events have just been read. */
void lookout_round(struct lookout *lookout, size_t thread_count);
/* False once no thread has moved for a while: the next rounds may then be late. */
bool lookout_expects_waits(const struct lookout *lookout);
void lookout_forget(struct waiter *waiter);

#endif
