/* Values in the file. They lie beside the events and name their calls by id, so a reader that wants
 * none pays nothing, and one that does has all of a call's from the start. */
#ifndef FTRACE_TRACE_VALUE_FORMAT_H
#define FTRACE_TRACE_VALUE_FORMAT_H

#include "trace/format.h"

#define BLOCK_KEYS (BLOCK_OPTIONAL | 10)
#define BLOCK_VALUES (BLOCK_OPTIONAL | 11)
#define FORMAT_KEY_LIMIT (1 << 24)

/* A block of events may be followed by one block of values of each kind. */
enum values_kind {
    VALUES_INNER,   /* of the calls that lie wholly in that block */
    VALUES_LASTING, /* of any other call. A reader keeps these in memory */
    VALUES_COUNTERS,
    VALUES_KINDS
};

/* The numbers in the head of BLOCK_VALUES, in order. */
struct values_head {
    uint64_t kind;
    uint64_t serial; /* of the events */
    uint64_t process;
    uint64_t tags_size, data_size; /* of the body's two parts, unpacked */
};

/* A row's tag is key << 2 | form. */
enum row_form {
    ROW_BITS,
    ROW_TEXT,
    ROW_CUT_TEXT,
    ROW_EMPTY, /* says that a call is not among the inner ones, which then need not be read */
};

/* Bits are stored as the step from the last in the block whose key is equal modulo this. */
enum { ROW_BASES = 256 };

/* Keeps small numbers short on both sides of zero. */
static inline uint64_t format_fold_sign(uint64_t number)
{
    return number << 1 ^ (uint64_t)((int64_t)number >> 63);
}

static inline uint64_t format_unfold_sign(uint64_t number)
{
    return number >> 1 ^ -(number & 1);
}

#endif
