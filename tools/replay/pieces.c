#include "replay/pieces.h"

#include "base/memory.h"

struct partial_call {
    struct times times;
    uint64_t start_ns, end_ns, present_ns;
    uint64_t seen, total; /* `total` is 0 until the last piece comes */
    uint32_t ending;
    bool has_yielded;
    uint32_t idle_slices; /* since its latest piece */
};

/* An open call has a piece in every slice. One on a suspended fiber has none, and may never end. */
enum { IDLE_SLICES_LIMIT = 600 };

static struct map copy_waiting(const struct map *waiting, uint32_t slices_passed)
{
    struct map copies = {0};
    for (size_t i = 0; i < waiting->capacity; i++) {
        const struct partial_call *partial = (void *)(uintptr_t)waiting->entries[i].value;
        if (!partial || partial->idle_slices + slices_passed > IDLE_SLICES_LIMIT)
            continue;
        struct partial_call *copy = memory_new(1, sizeof *copy);
        *copy = *partial;
        copy->idle_slices += slices_passed;
        map_put(&copies, waiting->entries[i].key, (uintptr_t)copy);
    }
    return copies;
}

struct map pieces_carried(const struct replay_carry *earlier)
{
    return copy_waiting(&earlier->after, 1);
}

void pieces_init(struct pieces *pieces, const struct replay_carry *carry)
{
    *pieces = (struct pieces){0};
    if (carry)
        pieces->waiting = copy_waiting(&carry->before, 0);
    pthread_mutex_init(&pieces->lock, NULL);
}

void pieces_add(struct pieces *pieces, struct call *call, uint64_t first, uint64_t last,
                bool ends_at_seam)
{
    bool is_last = !(call->flags & CALL_SUSPENDED);
    if (first == 0 && is_last) {
        call->flags |= CALL_WHOLE;
        return;
    }
    pthread_mutex_lock(&pieces->lock);
    struct partial_call *partial = (void *)(uintptr_t)map_get(&pieces->waiting, call->id);
    if (!partial) {
        partial = memory_new(1, sizeof *partial);
        map_put(&pieces->waiting, call->id, (uintptr_t)partial);
    }
    partial->times.wall += call->whole.wall;
    partial->times.cpu += call->whole.cpu;
    partial->idle_slices = 0;
    partial->present_ns += call->end_ns - call->whole_start_ns;
    partial->end_ns = MAX(partial->end_ns, call->end_ns);
    partial->has_yielded |= !is_last && !ends_at_seam;
    partial->seen += last - first + 1;
    if (first == 0)
        partial->start_ns = call->whole_start_ns;
    if (is_last) {
        partial->total = last + 1;
        partial->ending = call->flags & (CALL_UNFINISHED | CALL_UNWOUND);
    }
    if (partial->seen == partial->total) {
        call->flags |= CALL_WHOLE | partial->ending;
        call->whole = partial->times;
        call->whole_start_ns = partial->start_ns;
        if (partial->has_yielded && partial->end_ns > partial->start_ns + partial->present_ns) {
            call->flags |= CALL_RESUMED;
            call->away_ns = partial->end_ns - partial->start_ns - partial->present_ns;
        }
        map_remove(&pieces->waiting, call->id);
        free(partial);
    }
    pthread_mutex_unlock(&pieces->lock);
}

void pieces_finish(struct pieces *pieces, struct replay_carry *carry)
{
    if (carry && !carry->has_after) {
        carry->after = pieces->waiting;
        carry->has_after = true;
    } else {
        map_free_with(&pieces->waiting, free);
    }
    pthread_mutex_destroy(&pieces->lock);
}
