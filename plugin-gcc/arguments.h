/* Value sites for a function's parameters and its result. */
#ifndef FTRACE_GCC_ARGUMENTS_H
#define FTRACE_GCC_ARGUMENTS_H

#include "gcc.h"

namespace ftrace
{

/* Once `body` has its entry, which is given, and its exits. */
void place_values(function *body, gimple *entry);
/* Gives each slice of a coroutine the address of its frame. Nothing for any other function. */
void place_coroutine_values(function *body, gimple *entry);

} // namespace ftrace

#endif
