/* Invariants of the runtime's own data. A runtime built with FTRACE_DEBUG stops the program at one
 * that does not hold; the one that users get never does. */
#ifndef FTRACE_INVARIANT_H
#define FTRACE_INVARIANT_H

#ifdef FTRACE_DEBUG
#define INVARIANT(condition) ((condition) ? (void)0 : __builtin_trap())
#else
#define INVARIANT(condition) ((void)sizeof(!(condition)))
#endif

#endif
