/* What a timeline's viewer must be told about a slice that is not simply one whole call. */
#ifndef FTRACE_EXPORT_MARKS_H
#define FTRACE_EXPORT_MARKS_H

#include "replay/replay.h"

/* At leave: the name of an argument to set to true, or NULL. A slice that is neither "continued"
 * nor in the category "sampled" stands for exactly one call. */
static inline const char *mark_of(const struct call *call)
{
    if (!(call->flags & CALL_COUNTS))
        return "continued";
    if (call->flags & CALL_UNFINISHED)
        return "unfinished";
    return call->flags & CALL_UNWOUND ? "unwound" : NULL;
}

#endif
