/* Adds up the pieces of a call that were played apart, in any order and on any thread. */
#ifndef FTRACE_REPLAY_PIECES_H
#define FTRACE_REPLAY_PIECES_H

#include <pthread.h>

#include "base/map.h"
#include "replay/call.h"

struct pieces {
    pthread_mutex_t lock;
    struct map waiting; /* by call id */
};

/* The calls that lack pieces at the start of a slice and, once it has been replayed, at its end. */
struct replay_carry {
    struct map before, after;
    bool has_after;
};

/* `carry` may be NULL, here and in pieces_finish(). */
void pieces_init(struct pieces *pieces, const struct replay_carry *carry);
/* `call->whole` covers the pieces `first` to `last`. If no other is still to come, makes it cover
 * them all and sets CALL_WHOLE. */
void pieces_add(struct pieces *pieces, struct call *call, uint64_t first, uint64_t last,
                bool ends_at_seam);
void pieces_finish(struct pieces *pieces, struct replay_carry *carry);
/* What `earlier` left, less the calls of which nothing has been seen for a long time. */
struct map pieces_carried(const struct replay_carry *earlier);

#endif
