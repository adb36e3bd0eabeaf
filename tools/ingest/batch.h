/* The ingest's fast path: batches, which are consecutive plain calls and returns. Each function
 * encodes events until one needs more care, and returns how many it took, which is at most a few
 * microseconds' work. */
#ifndef FTRACE_INGEST_BATCH_H
#define FTRACE_INGEST_BATCH_H

#include "ingest/encoder.h"
#include "runtime/event_layout.h"

/* By an event's function and kind: the symbol of that function's entry or leaf, or 0 to stop. */
struct symbol_table {
    uint16_t *items;
    size_t count, capacity;
};

/* Leaves at least the last word. `clock` is what the thread's own clock read at the last event. It
 * also takes the numbers among them whose keys are in `keys`, a map of known_key.h. */
size_t batch_take_words(struct encoder *encoder, const struct symbol_table *table,
                        const struct map *keys, const volatile uint64_t *words, size_t count,
                        uint64_t clock);
size_t batch_take_tape(struct encoder *encoder, const struct symbol_table *table,
                       const volatile struct tape *tape, size_t from, size_t to);

#endif
