/* Values in the file. They lie beside the events and name their calls by id, so a reader that wants
 * none pays nothing, and one that does has all of a call's from the start. */
#ifndef FTRACE_TRACE_VALUE_FORMAT_H
#define FTRACE_TRACE_VALUE_FORMAT_H

#include <string.h>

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

/* A step's low three bits give its size, so that no loop's length depends on the program's data: 0
 * to 3 for that many more bytes, or STEP_WIDE for eight more that hold all of it. */
enum { STEP_WIDE = 4 };

/* It may write over nine bytes. Returns its end. */
static inline uint8_t *format_put_step(uint8_t *to, uint64_t step)
{
    step = format_fold_sign(step);
    if (step >> 29) {
        *to = STEP_WIDE;
        return (uint8_t *)memcpy(to + 1, &step, sizeof step) + sizeof step;
    }
    uint32_t more = (step >= 1 << 5) + (step >= 1 << 13) + (step >= 1 << 21);
    memcpy(to, &(uint32_t){(uint32_t)step << 3 | more}, sizeof(uint32_t));
    return to + 1 + more;
}

static inline uint64_t format_scan_step(struct scanner *scanner)
{
    size_t left = (size_t)(scanner->end - scanner->at), more = left ? *scanner->at & 7 : 0;
    size_t size = 1 + (more < STEP_WIDE ? more : sizeof(uint64_t));
    uint64_t step = 0;
    if (more > STEP_WIDE || size > left) {
        scanner->failed = true;
        return 0;
    }
    if (more == STEP_WIDE) {
        memcpy(&step, scanner->at + 1, sizeof step);
    } else {
        if (left >= sizeof step)
            memcpy(&step, scanner->at, sizeof step);
        else
            memcpy(&step, scanner->at, size);
        step = (step & (((uint64_t)1 << 8 * size) - 1)) >> 3;
    }
    scanner->at += size;
    return format_unfold_sign(step);
}

#endif
