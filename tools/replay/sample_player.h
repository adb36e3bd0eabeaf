/* Turns a thread's samples into estimated frames, inside and between the timed ones. */
#ifndef FTRACE_REPLAY_SAMPLE_PLAYER_H
#define FTRACE_REPLAY_SAMPLE_PLAYER_H

#include "replay/state.h"

/* Sets `player->samples` for the block, to NULL if its thread has none. What samples have claimed
 * carries from block to block, so one player must play all of a sampled thread's blocks, in order.
 */
void samples_begin_block(struct player *player, const struct stored_block *block);
/* window_charge(), with part of the time given to estimated frames. */
void samples_pass(struct player *player, uint64_t ns, struct times charged);
/* Passes the block's late ticks. Only samples show that the thread ran in them, so the rest is
 * charged to the open frames as wall time alone. */
void samples_pass_late(struct player *player, const struct stored_block *block);
/* Comes before a timed frame is pushed, and opens the estimated frames that lead to it. */
void samples_lead_to(struct player *player, uint32_t function);
/* Drops the samples before `end_ns`: that time was the runtime's own. */
void samples_skip(struct player *player, uint64_t end_ns);
void samples_free(struct player *player);

#endif
