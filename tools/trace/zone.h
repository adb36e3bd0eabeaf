/* A zone is a guest function that FTRACE_ZONE made. It is known by its module, which no other guest
 * function has. */
#ifndef FTRACE_TRACE_ZONE_H
#define FTRACE_TRACE_ZONE_H

#include <string.h>

#include "trace/contents.h"

static inline bool function_is_zone(const struct trace_function *function)
{
    return function->kind == FUNCTION_GUEST && *function->module &&
           strcmp(function->module, "(zones)") == 0;
}

#endif
