/* Joins the slices of C++ coroutines into calls. Each slice carries the address of its coroutine's
 * frame, and belongs to the last call that began with that address. The recorder could not do this:
 * one thread may resume a coroutine before another has logged the end of its slice. */
#ifndef FTRACE_ANALYSIS_COROUTINES_H
#define FTRACE_ANALYSIS_COROUTINES_H

#include "analysis/selection.h"

struct coroutines {
    const struct trace *trace;
    ARRAY(struct coroutine) calls; /* by process, address and start */
    bool *functions;               /* by index: whether it has any. NULL if none has */
};

/* The selected calls of one function, or of all for NO_FUNCTION. It costs two replays, unless the
 * trace has no coroutine. */
struct coroutines coroutines_join(const struct selection *selection, uint32_t function);

static inline bool coroutines_include(const struct coroutines *coroutines, uint32_t function)
{
    return coroutines->functions && coroutines->functions[function];
}

/* One of `calls`, as a replay would leave it if it knew: with CALL_WHOLE, and no caller. */
struct call coroutines_whole(const struct coroutines *coroutines, size_t index);
/* The id of the call that a piece belongs to, or 0 if that began out of sight. */
uint64_t coroutines_id(const struct coroutines *coroutines, struct value_reader *values,
                       const struct call *piece);
/* Whether a caller of the piece is a slice of the same call, and so has its time already. */
bool coroutines_is_nested(const struct coroutines *coroutines, struct value_reader *values,
                          const struct call *piece);
void coroutines_free(struct coroutines *coroutines);

#endif
