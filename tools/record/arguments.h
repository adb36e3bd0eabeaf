/* What came of --args. */
#ifndef FTRACE_RECORD_ARGUMENTS_H
#define FTRACE_RECORD_ARGUMENTS_H

#include "record/shared.h"
#include "trace/function_table.h"

/* At the end of a recording: says of each glob that kept no values why that was. */
void arguments_advise(const struct record_options *options, const struct shared *shared,
                      const struct function_table *table);

#endif
