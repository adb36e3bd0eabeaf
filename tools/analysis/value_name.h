/* Finds a value by the name that a user gives it. */
#ifndef FTRACE_ANALYSIS_VALUE_NAME_H
#define FTRACE_ANALYSIS_VALUE_NAME_H

#include "trace/trace.h"

#define NO_SLOT UINT32_MAX

/* The slot of a parameter or tag, or of "result". "args.result" is the parameter of that name. It
 * is NO_SLOT, and `error` has near matches, if no call can have such a value. */
uint32_t value_name_find(const struct trace *trace, const char *name, struct error *error);

/* Or NULL. */
static inline const struct value *value_in_slot(const struct trace *trace,
                                                struct call_values values, uint32_t slot)
{
    for (size_t i = 0; i < values.count; i++)
        if (trace->keys.items[values.items[i].key].slot == slot)
            return &values.items[i];
    return values.result && trace->keys.items[values.result->key].slot == slot ? values.result
                                                                               : NULL;
}

#endif
