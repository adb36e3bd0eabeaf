#include "ingest/batch.h"

#include <string.h>

enum { BATCH_BELOW = 24, BATCH_EVENTS = 1024, PREFETCH_BYTES = 4096 };

/* The top of the stack, as a batch keeps it. Most frames close within the batch, and never become a
 * struct open_frame. */
struct batch_frame {
    uint16_t symbol; /* of its entry, or NO_SYMBOL, which no exit matches */
    uint16_t at;     /* the index of that in the batch, or BEFORE_BATCH */
};
enum { NO_SYMBOL = 1, BEFORE_BATCH = UINT16_MAX };

struct batch {
    const struct symbol_table *table;
    uint16_t *symbols;
    uint8_t *deltas;
    uint64_t time;
    size_t taken;
    struct batch_frame *first_top, *top;
    struct batch_frame frames[1 + BATCH_BELOW + BATCH_EVENTS];
};

static bool begin(struct batch *batch, struct encoder *encoder, const struct symbol_table *table,
                  uint64_t first_event)
{
    const struct frame_stack *stack = &encoder->stack;
    uint64_t first = low_bits(first_event, EVENT_STACK_SHIFT);
    if (first >= table->count || !table->items[first] || !encoder->head.serial ||
        encoder->tick != encoder->written_tick || stack->depth + BATCH_EVENTS > FORMAT_DEPTH_LIMIT)
        return false;
    encoder_reserve(encoder, BATCH_EVENTS);
    size_t known = MIN(stack->depth, BATCH_BELOW);
    batch->frames[0] = (struct batch_frame){NO_SYMBOL, BEFORE_BATCH};
    for (size_t i = 1; i <= known; i++) {
        uint32_t function = stack->frames[stack->depth - known + i].function;
        uint32_t symbol =
            function < SYMBOL_FUNCTION_LIMIT ? SYMBOL_FIRST_CALL + 2 * function : NO_SYMBOL;
        batch->frames[i] = (struct batch_frame){(uint16_t)symbol, BEFORE_BATCH};
    }
    batch->table = table;
    batch->symbols = encoder->symbols + encoder->head.events;
    batch->deltas = encoder->deltas + encoder->head.events;
    batch->first_top = batch->top = &batch->frames[known];
    return true;
}

/* NOLINTBEGIN(*UndefinedBinaryOperatorResult): no table holds NO_SYMBOL, so the bottom stays. */

/* What the loop keeps in registers. */
struct cursor {
    struct symbol_table table;
    uint16_t *symbols;
    uint8_t *deltas;
    struct batch_frame *top;
    uint64_t time;
};

enum source { FROM_WORDS, FROM_TAPE }; /* only words have times */

/* Programs repeat themselves enough that a branch on the kind of event beats arithmetic on it. */
static inline __attribute__((always_inline)) bool
take_event(struct cursor *cursor, const volatile void *events, enum source source, size_t at)
{
    uint64_t event = source == FROM_WORDS ? ((const volatile uint64_t *)events)[at]
                                          : ((const volatile uint32_t *)events)[at];
    uint64_t delta = source == FROM_WORDS ? (event >> EVENT_TIME_SHIFT) - cursor->time : 0;
    uint64_t index = low_bits(event, EVENT_STACK_SHIFT);
    if (__builtin_expect(delta >= DELTA_WIDE || index >= cursor->table.count, 0))
        return false;
    uint16_t symbol = cursor->table.items[index];
    if (!(event & 1)) {
        if (__builtin_expect(cursor->top->symbol != symbol, 0))
            return false;
        cursor->symbols[at] = SYMBOL_EXIT;
        cursor->top--;
    } else {
        if (__builtin_expect(!symbol, 0))
            return false;
        cursor->symbols[at] = symbol;
        if (!(event & 2)) {
            (++cursor->top)->symbol = symbol;
            cursor->top->at = (uint16_t)at;
        }
    }
    if (source == FROM_WORDS)
        cursor->deltas[at] = (uint8_t)delta;
    cursor->time += delta;
    return true;
}

static inline __attribute__((always_inline)) void
take_events(struct batch *batch, const volatile void *events, enum source source, size_t count)
{
    struct cursor cursor = {*batch->table, batch->symbols, batch->deltas, batch->top, batch->time};
    size_t size = source == FROM_WORDS ? sizeof(uint64_t) : sizeof(uint32_t), at = 0;
#pragma GCC unroll 4
    for (; at < count; at++) {
        __builtin_prefetch((const char *)events + at * size + PREFETCH_BYTES);
        if (!take_event(&cursor, events, source, at))
            break;
    }
    batch->top = cursor.top;
    batch->time = cursor.time;
    batch->taken = at;
}

/* The loop is compiled into a function for each source, so that it has all the registers. */
static __attribute__((noinline)) void take_words(struct batch *batch,
                                                 const volatile uint64_t *words, size_t count)
{
    take_events(batch, words, FROM_WORDS, count);
}

/* A value, as a row has it. `key` is NULL if the words were anything else. */
struct other_value {
    const struct batch_key *key;
    uint64_t bits; /* or the text's length */
    uint32_t words;
    enum row_form form;
};

/* Puts the text just past the end of `texts`, where take_valued() may claim it. */
static bool stage_text(struct bytes *texts, const volatile uint64_t *words, size_t count,
                       size_t length)
{
    if (length > VALUE_TEXT_LIMIT ||
        count != (length + VALUE_TEXT_BYTES_A_WORD - 1) / VALUE_TEXT_BYTES_A_WORD)
        return false;
    char *text = (char *)ARRAY_RESERVE(*texts, texts->count + length + 8) + texts->count;
    for (size_t i = 0; i < count; i++)
        memcpy(text + i * VALUE_TEXT_BYTES_A_WORD, &(uint64_t){words[i] >> 8}, sizeof(uint64_t));
    text[length] = '\0';
    return strlen(text) == length;
}

/* Reads a value that is not in VALUE_FORM_SIGNED from the first of `count` words. */
static __attribute__((noinline)) struct other_value read_other_form(const struct batch_key *keys,
                                                                    const volatile uint64_t *words,
                                                                    size_t count,
                                                                    struct bytes *texts)
{
    uint32_t arguments = 0;
    uint64_t word = words[0];
    while ((uint8_t)word == note_word(NOTE_ARGUMENT, 0) && arguments + 1 < count)
        word = words[++arguments];
    uint64_t form = low_bits(word >> VALUE_FORM_SHIFT, 2), payload = word >> VALUE_PAYLOAD_SHIFT;
    const struct batch_key *key = batch_key_for(keys, word);
    if ((uint32_t)word != (key->word | form << VALUE_FORM_SHIFT))
        return (struct other_value){0};
    if (form == VALUE_FORM_UNSIGNED && !arguments)
        return (struct other_value){key, payload, 1, ROW_BITS};
    if (form == VALUE_FORM_WIDE && arguments == 1)
        return (struct other_value){key, payload << 32 | (uint32_t)(words[0] >> 8), 2, ROW_BITS};
    if (form == VALUE_FORM_TEXT && stage_text(texts, words, arguments, payload >> 1))
        return (struct other_value){key, payload >> 1, arguments + 1,
                                    payload & 1 ? ROW_CUT_TEXT : ROW_TEXT};
    return (struct other_value){0};
}

static inline bool is_for_top(const struct batch_key *key, const struct batch *batch,
                              const struct batch_frame *top)
{
    return __builtin_expect(key->symbol == top->symbol, 1) ||
           (key->symbol == BATCH_ANY_SYMBOL && top != batch->frames);
}

static inline struct value_row row_for_top(const struct batch *batch, const struct encoder *encoder,
                                           const struct batch_frame *top, uint64_t first_call,
                                           uint32_t key, uint64_t bits)
{
    if (__builtin_expect(top->at != BEFORE_BATCH, 1))
        return value_writer_row(first_call + top->at, 0, key, bits);
    const struct open_frame *frame =
        &encoder->stack.frames[encoder->stack.depth - (size_t)(batch->first_top - top)];
    return value_writer_row(frame->call, frame->piece, key, bits);
}

/* take_words() for a process that has values. Events and words then differ in number: `word_of`
 * leads from one to the other. Returns how many words it took. */
static __attribute__((noinline)) size_t take_valued(struct batch *batch, struct encoder *encoder,
                                                    const struct batch_key *keys,
                                                    const volatile uint64_t *words, size_t count,
                                                    uint16_t *word_of)
{
    struct cursor cursor = {*batch->table, batch->symbols, batch->deltas, batch->top, batch->time};
    value_rows *rows = &encoder->values.rows;
    struct value_row *row = ARRAY_RESERVE(*rows, rows->count + 1) + rows->count;
    const struct value_row *full = rows->items + rows->capacity;
    uint64_t first_call = encoder->head.serial << FORMAT_INDEX_BITS | encoder->head.events;
    size_t at = 0, used = 0;
    for (; used < count; used++) {
        uint64_t word = words[used];
        if (word & 3) {
            __builtin_prefetch((const char *)(words + used) + PREFETCH_BYTES);
            if (!take_event(&cursor, words + (used - at), FROM_WORDS, at))
                break;
            word_of[at++] = (uint16_t)used;
            continue;
        }
        const struct batch_key *key = batch_key_for(keys, word);
        if (__builtin_expect(row == full, 0))
            break;
        if (__builtin_expect((uint32_t)word == key->word, 1)) {
            if (!is_for_top(key, batch, cursor.top))
                break;
            uint64_t bits = (uint64_t)((int64_t)word >> VALUE_PAYLOAD_SHIFT);
            *row++ = row_for_top(batch, encoder, cursor.top, first_call, key->key, bits);
            continue;
        }
        struct bytes *texts = &encoder->values.texts;
        struct other_value value = read_other_form(keys, words + used, count - used, texts);
        if (!value.key || !is_for_top(value.key, batch, cursor.top))
            break;
        bool is_text = value.form != ROW_BITS;
        *row = row_for_top(batch, encoder, cursor.top, first_call, value.key->key,
                           is_text ? texts->count : value.bits);
        row++->tag |= value.form;
        texts->count += is_text ? value.bits + 1 : 0;
        used += value.words - 1;
    }
    rows->count = (size_t)(row - rows->items);
    batch->top = cursor.top;
    batch->time = cursor.time;
    batch->taken = at;
    return used;
}

static __attribute__((noinline)) void take_tape(struct batch *batch,
                                                const volatile uint32_t *events, size_t count)
{
    take_events(batch, events, FROM_TAPE, count);
}

/* Returns how many frames it has opened. The `stack` of each is the index of its entry. */
static size_t end(const struct batch *batch, struct encoder *encoder)
{
    const struct batch_frame *kept = batch->top;
    while (kept->at != BEFORE_BATCH)
        kept--;
    struct frame_stack *stack = &encoder->stack;
    for (const struct batch_frame *frame = kept; frame < batch->first_top; frame++)
        stack->guests -= stack->frames[stack->depth--].is_guest;
    uint64_t first_call = encoder->head.serial << FORMAT_INDEX_BITS | encoder->head.events;
    for (const struct batch_frame *frame = kept + 1; frame <= batch->top; frame++) {
        uint32_t function = (frame->symbol - SYMBOL_FIRST_CALL) / 2;
        encoder_push_frame(encoder, function, first_call + frame->at)->stack = frame->at;
    }
    uint16_t calls = 0;
    for (size_t i = 0; i < batch->taken; i++)
        calls += batch->symbols[i] != SYMBOL_EXIT;
    encoder->head.calls += calls;
    encoder->head.events += batch->taken;
    return (size_t)(batch->top - kept);
}

/* NOLINTEND(*UndefinedBinaryOperatorResult) */

static struct open_frame *nth_from_top(struct encoder *encoder, size_t n)
{
    return &encoder->stack.frames[encoder->stack.depth + 1 - n];
}

size_t batch_take_words(struct encoder *encoder, const struct symbol_table *table,
                        const volatile uint64_t *words, size_t count, uint64_t clock)
{
    struct batch batch;
    batch.time = low_bits(clock, EVENT_TIME_BITS);
    uint64_t first = words[0];
    if ((first >> EVENT_TIME_SHIFT) - batch.time >= DELTA_WIDE ||
        !begin(&batch, encoder, table, first))
        return 0;
    const struct batch_key *keys = table->keys;
    uint16_t word_of[BATCH_EVENTS];
    size_t used = MIN(count - 1, BATCH_EVENTS);
    if (keys) {
        used = take_valued(&batch, encoder, keys, words, used, word_of);
    } else {
        take_words(&batch, words, used);
        used = batch.taken;
    }
    for (size_t opened = end(&batch, encoder); opened; opened--) {
        struct open_frame *frame = nth_from_top(encoder, opened);
        frame->stack =
            (uint32_t)(words[keys ? word_of[frame->stack] : frame->stack] >> EVENT_STACK_SHIFT);
    }
    encoder->written_tick = encoder->tick += batch.time - low_bits(clock, EVENT_TIME_BITS);
    return used;
}

size_t batch_take_tape(struct encoder *encoder, const struct symbol_table *table,
                       const volatile struct tape *tape, size_t from, size_t to)
{
    struct batch batch;
    batch.time = 0;
    if (!begin(&batch, encoder, table, tape->events[from]))
        return 0;
    take_tape(&batch, tape->events + from, MIN(to - from, BATCH_EVENTS));
    memset(batch.deltas, 0, batch.taken);
    for (size_t opened = end(&batch, encoder); opened; opened--) {
        struct open_frame *frame = nth_from_top(encoder, opened);
        frame->stack += (uint32_t)from;
        frame->is_on_tape = true;
    }
    return batch.taken;
}
