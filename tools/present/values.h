/* A call's values in the commands' output. */
#ifndef FTRACE_PRESENT_VALUES_H
#define FTRACE_PRESENT_VALUES_H

#include "analysis/value_text.h"

/* A member of the open JSON object: a number, true, false, null for NULL, or else a string. */
void values_json_one(const char *key, const struct trace *trace, const struct value *value);
/* The members "args" and, if there is one, "result". Nothing for a trace that has no values. */
void values_json(const struct trace *trace, struct call_values values);

/* As output_fit() for a printable label, with the values between it and `after`. They take up to
 * half of a width that is too small for all. The caller frees it. */
char *values_fit(const char *label, const struct trace *trace, struct call_values values,
                 const char *after, size_t width);

#endif
