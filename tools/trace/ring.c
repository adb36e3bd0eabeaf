#include "trace/ring.h"

/* No owner is spared more than this part of the half, so there is room for the next. */
enum { FEWEST_SHARES = 4 };

struct ring_owner {
    uint64_t key;
    struct block *first, *last;
    uint64_t bytes, spared_bytes; /* the spared blocks are its first */
    size_t index;                 /* in `living`, until it ends */
    bool has_ended, is_listed;    /* from `first_ended` */
    struct ring_owner *next_ended;
};

static void unlink_block(struct ring *ring, struct block *block)
{
    *(block->previous ? &block->previous->next : &ring->first) = block->next;
    *(block->next ? &block->next->previous : &ring->last) = block->previous;
    ring->bytes -= block_bytes(block);
    ring->calls -= block->calls;
    ring->has_dropped = true;
    free(block);
}

static void drop_spared(struct ring *ring, struct ring_owner *owner)
{
    struct block *block = owner->first;
    owner->first = block->next_of_owner;
    owner->bytes -= block_bytes(block);
    owner->spared_bytes -= block_bytes(block);
    ring->spared_bytes -= block_bytes(block);
    unlink_block(ring, block);
}

static void drop_beyond_share(struct ring *ring, struct ring_owner *owner)
{
    uint64_t share = MAX(ring->size / 2 / MAX(ring->living.count + 1, FEWEST_SHARES), 1);
    while (owner->spared_bytes && owner->bytes - block_bytes(owner->first) >= share)
        drop_spared(ring, owner);
}

static void list_if_ended(struct ring *ring, struct ring_owner *owner)
{
    if (!owner->has_ended || !owner->spared_bytes || owner->is_listed)
        return;
    owner->is_listed = true;
    owner->next_ended = NULL;
    *(ring->first_ended ? &ring->last_ended->next_ended : &ring->first_ended) = owner;
    ring->last_ended = owner;
}

static void forget_if_empty(struct ring *ring, struct ring_owner *owner)
{
    if (owner->has_ended && !owner->first && !owner->is_listed)
        free((void *)(uintptr_t)map_remove(&ring->owners, owner->key));
}

static void pass_frontier(struct ring *ring)
{
    struct block *block = ring->frontier;
    struct ring_owner *owner = block->owner;
    ring->frontier = block->next;
    if (!owner) {
        unlink_block(ring, block);
        return;
    }
    owner->spared_bytes += block_bytes(block);
    ring->spared_bytes += block_bytes(block);
    drop_beyond_share(ring, owner);
    list_if_ended(ring, owner);
}

/* From the owner that ended first, or else from the one that has most. */
static void drop_any_spared(struct ring *ring)
{
    struct ring_owner *owner = ring->first_ended;
    if (!owner) {
        owner = ring->living.items[0];
        for (size_t i = 1; i < ring->living.count; i++)
            if (ring->living.items[i]->spared_bytes > owner->spared_bytes)
                owner = ring->living.items[i];
    }
    if (owner->spared_bytes)
        drop_spared(ring, owner);
    if (owner->is_listed && !owner->spared_bytes) {
        ring->first_ended = owner->next_ended;
        owner->is_listed = false;
        forget_if_empty(ring, owner);
    }
}

static void trim(struct ring *ring)
{
    while (!ring->is_held && ring->bytes > ring->size && ring->first != ring->last) {
        if (ring->spared_bytes > ring->size / 2 || ring->frontier == ring->last)
            drop_any_spared(ring);
        else
            pass_frontier(ring);
    }
}

static struct ring_owner *need_owner(struct ring *ring, uint64_t key)
{
    struct ring_owner *owner = (void *)(uintptr_t)map_get(&ring->owners, key);
    if (!owner) {
        owner = memory_new(1, sizeof *owner);
        *owner = (struct ring_owner){.key = key, .index = ring->living.count};
        *ARRAY_ADD(ring->living) = owner;
        map_put(&ring->owners, key, (uintptr_t)owner);
    }
    return owner;
}

void ring_add(struct ring *ring, struct block *block, uint64_t key)
{
    block->previous = ring->last;
    *(ring->last ? &ring->last->next : &ring->first) = block;
    ring->last = block;
    if (!ring->frontier)
        ring->frontier = block;
    ring->bytes += block_bytes(block);
    ring->calls += block->calls;
    if (key != RING_NO_OWNER) {
        struct ring_owner *owner = block->owner = need_owner(ring, key);
        *(owner->first ? &owner->last->next_of_owner : &owner->first) = block;
        owner->last = block;
        owner->bytes += block_bytes(block);
        if (!ring->is_held)
            drop_beyond_share(ring, owner);
    }
    trim(ring);
}

void ring_end_owner(struct ring *ring, uint64_t key)
{
    struct ring_owner *owner = (void *)(uintptr_t)map_get(&ring->owners, key);
    if (!owner || owner->has_ended)
        return;
    struct ring_owner *moved = ring->living.items[--ring->living.count];
    ring->living.items[moved->index = owner->index] = moved;
    owner->has_ended = true;
    list_if_ended(ring, owner);
    forget_if_empty(ring, owner);
}

void ring_hold(struct ring *ring, bool is_held)
{
    ring->is_held = is_held;
    trim(ring);
}

void ring_free(struct ring *ring)
{
    for (struct block *block = ring->first, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    map_free_with(&ring->owners, free);
    free(ring->living.items);
}
