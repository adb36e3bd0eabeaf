/* Moves a player's clocks, and shows or hides its frames at the edges of the time window. */
#ifndef FTRACE_REPLAY_WINDOW_H
#define FTRACE_REPLAY_WINDOW_H

#include "replay/state.h"

/* Passes a gap, or part of one, in which the top frame ran. One with an edge of the window in it is
 * charged to each side in proportion. */
void window_charge(struct player *player, uint64_t ns, struct times charged);

#endif
