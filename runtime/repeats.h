/* Spares a stream the notes that would tell it nothing. Fit for light code.
 *
 * A hot function that is not timed may call setjmp, or come back from a tail call, millions of
 * times between two events. Until the thread logs anything else, which ends the *lull*, the
 * reader's stack can only shrink. So a note that closes frames does nothing the second time, and
 * nor does a mark, unless frames were closed in between. */
#ifndef FTRACE_REPEATS_H
#define FTRACE_REPEATS_H

#include <stdbool.h>
#include <stdint.h>

enum repeat_kind { REPEAT_MARK, REPEAT_CLOSING, REPEAT_KINDS };
enum { REPEAT_BITS = 8 };

/* Zero has seen nothing. A signal handler that logs anything ends the lull, so it may use this too.
 */
struct repeats {
    volatile uint64_t cursor;              /* the thread's, while the lull lasts */
    volatile uint64_t since[REPEAT_KINDS]; /* what was logged before these cursors is forgotten */
    volatile struct repeat {
        uint64_t key, cursor;
    } seen[1 << REPEAT_BITS];
};

static inline volatile struct repeat *repeats_place(struct repeats *repeats, uint64_t key)
{
    return &repeats->seen[key * 0x9e3779b97f4a7c15u >> (64 - REPEAT_BITS)];
}

/* Keys of different notes must differ. */
static inline bool repeats_has(struct repeats *repeats, uint64_t cursor, enum repeat_kind kind,
                               uint64_t key)
{
    const volatile struct repeat *seen = repeats_place(repeats, key);
    return cursor == repeats->cursor && seen->key == key && seen->cursor >= repeats->since[kind];
}

/* For a note that was logged while the cursor went from `before` to `after`, and nothing else was.
 */
static inline void repeats_add(struct repeats *repeats, uint64_t before, uint64_t after,
                               enum repeat_kind kind, uint64_t key)
{
    if (before != repeats->cursor)
        repeats->since[REPEAT_CLOSING] = before;
    if (before != repeats->cursor || kind == REPEAT_CLOSING)
        repeats->since[REPEAT_MARK] = before;
    volatile struct repeat *seen = repeats_place(repeats, key);
    seen->cursor = 0;
    seen->key = key;
    seen->cursor = before;
    repeats->cursor = after;
}

#endif
