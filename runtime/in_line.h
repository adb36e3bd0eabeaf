/* What it takes for a wide site to count by itself, in one instruction, through a base that each
 * thread has. That is exact only while no two threads have one base, and harmless only while the
 * program has no use for the base. The build picks the file that provides this. Heavy code. */
#ifndef FTRACE_IN_LINE_H
#define FTRACE_IN_LINE_H

#include "os.h"

/* At start-up, and not as heavy code. */
void in_line_init(void);
/* True if the process has one thread, the base is free, and the runtime will hear of every new
 * thread, every fork and every claim on the base that goes through libc. */
bool in_line_is_possible(void);
/* False if the code may do one of those things by itself. */
bool in_line_suits(const struct code_range *code);
/* For the current thread. */
bool in_line_set_base(const void *base);

#endif
