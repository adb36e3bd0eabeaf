#include "arena.h"

#include "loss.h"
#include "os.h"

struct arena {
    size_t used;
    char bytes[2 * ARENA_LARGEST - sizeof(size_t)];
};

static struct arena *arena;

void *arena_take(size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (!arena || size > sizeof arena->bytes - arena->used)
        arena = os_allocate(sizeof *arena);
    if (!arena)
        loss_add(LOSS_MEMORY);
    return arena ? arena->bytes + (arena->used += size) - size : NULL;
}
