/* Gathers the values that go with one thread's open block of events, and writes them after it. */
#ifndef FTRACE_TRACE_VALUE_WRITER_H
#define FTRACE_TRACE_VALUE_WRITER_H

#include "trace/key_table.h"
#include "trace/value_format.h"
#include "trace/writer.h"

/* One file's keys. Zero is empty. */
struct key_writer {
    struct key_table table;
    size_t written;
};

struct value_row {
    uint64_t owner; /* a call's id, or a counter's tick */
    uint64_t bits;  /* or where the text is in `texts` */
    uint32_t tag;
    uint32_t piece; /* of the call: orders the values of one that moves between threads */
};

typedef ARRAY(struct value_row) value_rows;

/* Zero is empty. */
struct value_writer {
    value_rows rows, counters;
    struct bytes texts;
    ARRAY(uint32_t) suspended; /* events of this block whose calls were set aside */
    size_t repeated;           /* the load that came from the block before */
};

static inline struct value_row value_writer_row(uint64_t owner, uint64_t piece, uint32_t key,
                                                uint64_t bits)
{
    return (struct value_row){owner, bits, key << 2 | ROW_BITS, (uint32_t)MIN(piece, UINT32_MAX)};
}

void value_writer_add(struct value_writer *values, uint64_t call, uint64_t piece,
                      const struct value *value);
void value_writer_add_counter(struct value_writer *values, uint64_t tick, uint32_t key,
                              uint64_t bits);

/* How much is new in it, in units that take about as much room as an event. */
static inline size_t value_writer_load(const struct value_writer *values)
{
    return values->rows.count + values->counters.count + values->texts.count / 8 - values->repeated;
}

/* The block of events that has just been written. */
struct value_seam {
    uint64_t thread, process;
    const struct events_head *events;
    const uint64_t *open; /* the calls that are open, or at least all that began in the block */
    size_t open_count;
};

/* Writes the keys that are new. The next function does so too. */
void value_writer_write_keys(struct key_writer *keys, struct writer *writer);
/* In a ring it holds on to the values of the open calls, so that the next block stands alone. */
void value_writer_write(struct value_writer *values, struct key_writer *keys, struct writer *writer,
                        const struct value_seam *seam);
void value_writer_free(struct value_writer *values);

#endif
