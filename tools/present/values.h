/* A call's values in the commands' output. */
#ifndef FTRACE_PRESENT_VALUES_H
#define FTRACE_PRESENT_VALUES_H

#include "analysis/value_text.h"
#include "present/cell.h"
#include "present/output.h"

/* A member of the open JSON object: a number, true, false, null for NULL, or else a string. */
void values_json_one(const char *key, const struct trace *trace, const struct value *value);
/* The members "args" and, if there is one, "result". Nothing for a trace that has no values. */
void values_json(const struct trace *trace, struct call_values values);

/* The columns "args" and "result" of CSV, which come last. `texts` holds what the cells point to.
 */
enum { VALUE_COLUMNS = 2 };
void values_cells(struct cell *cells, struct bytes *texts, const struct trace *trace,
                  struct call_values values);
/* How many of them a table has. */
static inline size_t values_columns(const struct trace *trace)
{
    return trace->has_values && output_format == FORMAT_CSV ? VALUE_COLUMNS : 0;
}

/* As output_fit() for a printable label, with the values between it and `after`. They take up to
 * half of a width that is too small for all. The caller frees it. */
char *values_fit(const char *label, const struct trace *trace, struct call_values values,
                 const char *after, size_t width);

#endif
