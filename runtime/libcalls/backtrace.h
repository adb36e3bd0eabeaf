#ifndef FTRACE_LIBCALLS_BACKTRACE_H
#define FTRACE_LIBCALLS_BACKTRACE_H

/* What backtrace() would have given if no library call were being timed. */
int backtrace_without_landings(void **addresses, int size);

#endif
