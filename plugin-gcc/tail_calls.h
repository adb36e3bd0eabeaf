/* Calls after which a function only returns. */
#ifndef FTRACE_GCC_TAIL_CALLS_H
#define FTRACE_GCC_TAIL_CALLS_H

#include "sites.h"

namespace ftrace
{

struct TailCall {
    gcall *call;
    greturn *end;
    std::vector<Site> exits; /* between the two, innermost first */
};

std::vector<TailCall> tail_calls_in(function *body);

/* Finds those that must be jumps whatever runs later: musttail, and a coroutine's transfer to
 * another. Each gets a return of its own, and its exceptions no longer run the function's cleanup.
 * The result maps each new return to its call. */
std::map<gimple *, gcall *> isolate_tail_calls(function *body);

} // namespace ftrace

#endif
