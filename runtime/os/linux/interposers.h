/* The C half of the stand-ins in interpose.S. */
#ifndef FTRACE_INTERPOSERS_H
#define FTRACE_INTERPOSERS_H

void interposers_init(void);

/* Returns the code to go on to. `arguments` are those that came in registers, and `stack` is the
 * caller's stack pointer, where any more begin. */
void *interposed_call(unsigned which, void *const *arguments, void *const *stack, void *caller);

#endif
