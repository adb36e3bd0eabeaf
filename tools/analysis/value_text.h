/* How values read. What these add is the user's own text, which is still to be escaped. They keep a
 * terminator after `count`, as bytes_print() does. */
#ifndef FTRACE_ANALYSIS_VALUE_TEXT_H
#define FTRACE_ANALYSIS_VALUE_TEXT_H

#include "base/bytes.h"
#include "trace/trace.h"

/* Its enumerator, or NULL. */
const char *value_enumerator(const struct trace *trace, const struct value *value);
/* False for a text. Every 64-bit integer is exact in the result. */
bool value_number(const struct trace *trace, const struct value *value, long double *number);
/* Whether its text is a number, true or false, just as JSON writes them. */
bool value_is_literal(const struct trace *trace, const struct value *value);

/* 42, 0.5, true, OP_ADD, 0x7f00, NULL or a text, which ends in "..." if it was cut. */
void value_add_text(struct bytes *to, const struct trace *trace, const struct value *value);
/* The same, with quotes around a text. */
void value_add_quoted(struct bytes *to, const struct trace *trace, const struct value *value);
/* size=42, path="a.json", without the result. */
void values_add_list(struct bytes *to, const struct trace *trace, struct call_values values);
/* (size=42, path="a.json") = 0, or whichever part there is. */
void values_add_call(struct bytes *to, const struct trace *trace, struct call_values values);

#endif
