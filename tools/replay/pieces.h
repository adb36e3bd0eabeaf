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

void pieces_init(struct pieces *pieces);
/* `call->whole` covers the pieces `first` to `last`. If no other is still to come, makes it cover
 * them all and sets CALL_WHOLE. */
void pieces_add(struct pieces *pieces, struct call *call, uint64_t first, uint64_t last);
void pieces_free(struct pieces *pieces);

#endif
