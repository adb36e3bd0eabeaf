#include "ingest/runs.h"

#include <string.h>

enum { RUN_BELOW = 24, RUN_EVENTS = 1024, GROUP = 8, PREFETCH_BYTES = 4096 };

/* The top of the stack, as a run keeps it. Most frames close within the run, and never become a
 * struct open_frame. */
struct run_frame {
    uint16_t symbol; /* of its entry, or NO_SYMBOL, which no exit matches */
    uint16_t at;     /* the index of that in the run, or BEFORE_RUN */
};
enum { NO_SYMBOL = 1, BEFORE_RUN = UINT16_MAX };

struct run {
    const struct symbol_table *table;
    uint16_t *symbols;
    uint8_t *deltas;
    uint64_t time;
    size_t taken;
    struct run_frame *first_top, *top;
    struct run_frame frames[1 + RUN_BELOW + RUN_EVENTS];
};

static bool begin(struct run *run, struct encoder *encoder, const struct symbol_table *table,
                  uint64_t first_event)
{
    const struct frame_stack *stack = &encoder->stack;
    uint64_t first = low_bits(first_event, EVENT_STACK_SHIFT);
    if (first >= table->count || !table->items[first] || !encoder->head.serial ||
        encoder->tick != encoder->written_tick || stack->depth + RUN_EVENTS > FORMAT_DEPTH_LIMIT)
        return false;
    encoder_reserve(encoder, RUN_EVENTS);
    size_t known = MIN(stack->depth, RUN_BELOW);
    run->frames[0] = (struct run_frame){NO_SYMBOL, BEFORE_RUN};
    for (size_t i = 1; i <= known; i++) {
        uint32_t function = stack->frames[stack->depth - known + i].function;
        uint32_t symbol =
            function < SYMBOL_FUNCTION_LIMIT ? SYMBOL_FIRST_CALL + 2 * function : NO_SYMBOL;
        run->frames[i] = (struct run_frame){(uint16_t)symbol, BEFORE_RUN};
    }
    run->table = table;
    run->symbols = encoder->symbols + encoder->head.events;
    run->deltas = encoder->deltas + encoder->head.events;
    run->first_top = run->top = &run->frames[known];
    return true;
}

/* NOLINTBEGIN(*UndefinedBinaryOperatorResult): no table holds NO_SYMBOL, so the bottom stays. */

/* Programs repeat themselves enough that a branch on the kind of event beats arithmetic on it. */
static inline bool take_event(const struct symbol_table *table, uint16_t *symbols,
                              struct run_frame **top, uint64_t event, size_t at)
{
    uint64_t index = low_bits(event, EVENT_STACK_SHIFT);
    if (__builtin_expect(index >= table->count, 0))
        return false;
    uint16_t symbol = table->items[index];
    if (!(event & 1)) {
        if (__builtin_expect((*top)->symbol != symbol, 0))
            return false;
        symbols[at] = SYMBOL_EXIT;
        --*top;
        return true;
    }
    if (__builtin_expect(!symbol, 0))
        return false;
    symbols[at] = symbol;
    if (!(event & 2)) {
        (++*top)->symbol = symbol;
        (*top)->at = (uint16_t)at;
    }
    return true;
}

/* Each loop is a function of its own, so that all it needs stays in registers. */
static __attribute__((noinline)) void take_words(struct run *run, const volatile uint64_t *words,
                                                 size_t count)
{
    const struct symbol_table table = *run->table;
    uint16_t *symbols = run->symbols;
    uint8_t *deltas = run->deltas;
    struct run_frame *top = run->top;
    uint64_t time = run->time;
    size_t at = 0;
#pragma GCC unroll 4
    for (; at < count; at++) {
        __builtin_prefetch((const char *)&words[at] + PREFETCH_BYTES);
        uint64_t word = words[at], delta = (word >> EVENT_TIME_SHIFT) - time;
        if (delta >= DELTA_WIDE || !take_event(&table, symbols, &top, word, at))
            break;
        deltas[at] = (uint8_t)delta;
        time += delta;
    }
    run->top = top;
    run->time = time;
    run->taken = at;
}

static __attribute__((noinline)) void take_tape(struct run *run, const volatile uint32_t *events,
                                                size_t count)
{
    const struct symbol_table table = *run->table;
    uint16_t *symbols = run->symbols;
    struct run_frame *top = run->top;
    size_t at = 0;
    while (at + GROUP <= count) {
        __builtin_prefetch((const char *)&events[at] + PREFETCH_BYTES);
#pragma GCC unroll 8
        for (size_t i = 0; i < GROUP; i++, at++)
            if (!take_event(&table, symbols, &top, events[at], at))
                goto stop;
    }
    while (at < count && take_event(&table, symbols, &top, events[at], at))
        at++;
stop:
    run->top = top;
    run->taken = at;
}

/* Returns how many frames it has opened. The `stack` of each is the index of its entry. */
static size_t end(const struct run *run, struct encoder *encoder)
{
    const struct run_frame *kept = run->top;
    while (kept->at != BEFORE_RUN)
        kept--;
    struct frame_stack *stack = &encoder->stack;
    for (const struct run_frame *frame = kept; frame < run->first_top; frame++)
        stack->guests -= stack->frames[stack->depth--].is_guest;
    uint64_t first_call = encoder->head.serial << FORMAT_INDEX_BITS | encoder->head.events;
    for (const struct run_frame *frame = kept + 1; frame <= run->top; frame++) {
        uint32_t function = (frame->symbol - SYMBOL_FIRST_CALL) / 2;
        encoder_push_frame(encoder, function, first_call + frame->at)->stack = frame->at;
    }
    uint16_t calls = 0;
    for (size_t i = 0; i < run->taken; i++)
        calls += run->symbols[i] != SYMBOL_EXIT;
    encoder->head.calls += calls;
    encoder->head.events += run->taken;
    return (size_t)(run->top - kept);
}

/* NOLINTEND(*UndefinedBinaryOperatorResult) */

static struct open_frame *nth_from_top(struct encoder *encoder, size_t n)
{
    return &encoder->stack.frames[encoder->stack.depth + 1 - n];
}

size_t runs_take_words(struct encoder *encoder, const struct symbol_table *table,
                       const volatile uint64_t *words, size_t count, uint64_t clock)
{
    struct run run;
    run.time = low_bits(clock, EVENT_TIME_BITS);
    uint64_t first = words[0];
    if ((first >> EVENT_TIME_SHIFT) - run.time >= DELTA_WIDE || !begin(&run, encoder, table, first))
        return 0;
    take_words(&run, words, MIN(count - 1, RUN_EVENTS));
    for (size_t opened = end(&run, encoder); opened; opened--) {
        struct open_frame *frame = nth_from_top(encoder, opened);
        frame->stack = (uint32_t)(words[frame->stack] >> EVENT_STACK_SHIFT);
    }
    encoder->written_tick = encoder->tick += run.time - low_bits(clock, EVENT_TIME_BITS);
    return run.taken;
}

size_t runs_take_tape(struct encoder *encoder, const struct symbol_table *table,
                      const volatile struct tape *tape, size_t from, size_t to)
{
    struct run run;
    if (!begin(&run, encoder, table, tape->events[from]))
        return 0;
    take_tape(&run, tape->events + from, MIN(to - from, RUN_EVENTS));
    memset(run.deltas, 0, run.taken);
    for (size_t opened = end(&run, encoder); opened; opened--) {
        struct open_frame *frame = nth_from_top(encoder, opened);
        frame->stack += (uint32_t)from;
        frame->is_on_tape = true;
    }
    return run.taken;
}
