/* Finds the guest function for a call event. None of this runs Ruby code. */
#ifndef FTRACE_RUBY_FUNCTIONS_H
#define FTRACE_RUBY_FUNCTIONS_H

#include <ftrace.h>
#include <ruby.h>
#include <ruby/debug.h>

void functions_open(void);
ftrace_function functions_find(rb_trace_arg_t *call);
void functions_forget(void);

#endif
