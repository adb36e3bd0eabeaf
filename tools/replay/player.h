/* Plays the blocks of one thread at a time to a consumer. replay.c decides which, and where. */
#ifndef FTRACE_REPLAY_PLAYER_H
#define FTRACE_REPLAY_PLAYER_H

#include "replay/state.h"

void player_init(struct player *player, struct trace *trace, const struct replay_options *options,
                 const struct replay_consumer *consumer, void *context, struct pieces *pieces);
/* Frames stay open afterwards: play the thread's next block, or call player_stop(). */
void player_play(struct player *player, const struct stored_block *block);
void player_stop(struct player *player);
void player_free(struct player *player);

#endif
