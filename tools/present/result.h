/* How every command's result starts and ends. */
#ifndef FTRACE_PRESENT_RESULT_H
#define FTRACE_PRESENT_RESULT_H

#include "analysis/selection.h"

/* Opens the JSON object. */
void result_begin(void);
/* Adds what qualifies the figures, and closes the JSON object. */
void result_end(const struct selection *selection);
void result_end_both(const struct selection *old, const struct selection *new);

#endif
