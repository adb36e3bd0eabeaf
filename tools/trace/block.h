/* A block as the writer holds it. */
#ifndef FTRACE_TRACE_BLOCK_H
#define FTRACE_TRACE_BLOCK_H

#include "trace/format.h"

struct block {
    struct block *next;
    struct block *previous, *next_of_owner; /* these and `owner` are the ring's */
    struct ring_owner *owner;
    struct block_header header;
    uint64_t calls;
    bool is_of_ring; /* it says what the ring lacks, which is not true of a slice */
    uint8_t data[];  /* head, then the compressed body */
};

static inline uint64_t block_bytes(const struct block *block)
{
    return sizeof block->header + block->header.head_size + block->header.body_size;
}

#endif
