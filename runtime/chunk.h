/* The slots of a thread's current chunk: the one way in which C code adds a word to a stream. The
 * assembly hooks do the same, without the call and the saved registers. Fit for light code. */
#ifndef FTRACE_CHUNK_H
#define FTRACE_CHUNK_H

#include "arch.h"
#include "thread.h"

static inline uint64_t *chunk_slot(const struct thread *thread, uint64_t cursor)
{
    return (uint64_t *)(thread->base + (uint32_t)cursor);
}

/* False if the slot is not empty: the chunk is full, or a signal handler got there first. */
static inline bool chunk_append(struct thread *thread, uint64_t cursor, uint64_t word)
{
    if (!(cursor >> 32) || !arch_swap_if(chunk_slot(thread, cursor), cursor, word))
        return false;
    thread->cursor = cursor + sizeof word;
    return true;
}

/* Makes the words an empty chunk whose first slot has this cursor. Heavy code. */
void chunk_fill(uint64_t *words, size_t count, uint64_t cursor);

#endif
