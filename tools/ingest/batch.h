/* The ingest's fast path: batches, which are consecutive plain calls and returns. Each function
 * encodes events until one needs more care, and returns how many it took, which is at most a few
 * microseconds' work. */
#ifndef FTRACE_INGEST_BATCH_H
#define FTRACE_INGEST_BATCH_H

#include "ingest/encoder.h"
#include "runtime/value_layout.h"

/* By an event's function and kind: the symbol of that function's entry or leaf, or 0 to stop. */
struct symbol_table {
    uint16_t *items;
    size_t count, capacity;
    struct batch_key *keys; /* NULL until the process has had a value */
};

/* A key whose numbers a batch may take. A process has BATCH_KEYS of these, in which a key takes the
 * place of any other whose id ends alike. Zero matches no frame. */
struct batch_key {
    uint32_t word;   /* the low half of its values' words, in VALUE_FORM_SIGNED */
    uint32_t symbol; /* of its function's entry, or BATCH_ANY_SYMBOL */
    uint32_t key;    /* its number in the file */
};
enum { BATCH_KEYS = 1024, BATCH_ANY_SYMBOL = 2 };

static inline const struct batch_key *batch_key_for(const struct batch_key *keys, uint64_t word)
{
    return &keys[(word >> VALUE_KEY_SHIFT) % BATCH_KEYS];
}

/* Leaves at least the last word. `clock` is what the thread's own clock read at the last event. */
size_t batch_take_words(struct encoder *encoder, const struct symbol_table *table,
                        const volatile uint64_t *words, size_t count, uint64_t clock);
size_t batch_take_tape(struct encoder *encoder, const struct symbol_table *table,
                       const volatile struct tape *tape, size_t from, size_t to);

#endif
