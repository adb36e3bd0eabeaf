/* Calls that must not have an exit site after them. */
#ifndef FTRACE_GCC_TAIL_CALLS_H
#define FTRACE_GCC_TAIL_CALLS_H

#include "gcc.h"

namespace ftrace
{

/* Finds the tail calls to keep: musttail, a coroutine's transfer to another, and under
 * tail-calls=keep all of them. Each gets a return of its own, and its exceptions no longer run the
 * function's cleanup. The result maps each new return to its call. */
std::map<gimple *, gcall *> isolate_tail_calls(function *body);

} // namespace ftrace

#endif
