/* What the recorder says, at the end, of a run that did not give what was asked for. */
#ifndef FTRACE_RECORD_ADVICE_H
#define FTRACE_RECORD_ADVICE_H

#include "base/error.h"
#include "record/options.h"
#include "trace/function_table.h"

/* Formats a message for `options->notify`. */
__attribute__((format(printf, 2, 3))) void advice_say(const struct record_options *options,
                                                      const char *format, ...);
void advice_on_patterns(const struct record_options *options, const struct function_table *table);
void advice_on_no_calls(const struct record_options *options, const struct function_table *table);
/* By the rule of filters. */
bool advice_name_fits(const char *name, const struct trace_function *function);

#endif
