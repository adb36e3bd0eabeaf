/* The flight recorder's memory: blocks in order of age, within a size.
 *
 * The oldest goes first, unless it is among the last of its owner, which is a thread. Such blocks
 * are spared, in at most half of the ring, so a busy thread cannot evict a quiet one. What is left
 * of an owner is always its newest blocks, with no gap. */
#ifndef FTRACE_TRACE_RING_H
#define FTRACE_TRACE_RING_H

#include "base/map.h"
#include "trace/block.h"

#define RING_NO_OWNER 0 /* such a block is never spared */

/* Set `size`, and zero the rest. */
struct ring {
    uint64_t size;
    struct block *first, *last;
    uint64_t bytes, calls;
    bool is_held; /* it lets nothing go for now */
    bool has_dropped;

    struct block *frontier; /* the blocks before this one have been spared */
    uint64_t spared_bytes;
    struct map owners;
    ARRAY(struct ring_owner *) living;
    struct ring_owner *first_ended, *last_ended; /* those that have had a block spared */
};

/* Takes the block, which it keeps at least until the next comes. */
void ring_add(struct ring *ring, struct block *block, uint64_t owner);
/* The owner will add no more, so its blocks are the first to make room for others to be spared. */
void ring_end_owner(struct ring *ring, uint64_t owner);
void ring_hold(struct ring *ring, bool is_held);
void ring_free(struct ring *ring);

#endif
