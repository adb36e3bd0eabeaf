/* Calls from traced modules into libraries that have no sites.
 *
 * For each function that is wanted, the runtime generates a *wrapper* with an entry site and an
 * exit site, and points the module's calls at it. A module's wrappers make a module of their own,
 * so ids, plans, counts and budgets treat them as they do any function. docs/libcalls.md has the
 * design. The shared runtime for Linux has the folder libcalls/, and the others no_libcalls.c. */
#ifndef FTRACE_LIBCALLS_H
#define FTRACE_LIBCALLS_H

#include "recording.h"

/* Wraps the functions that are now wanted and have no wrapper. Heavy code, without the process
 * lock: it takes the loader's first. */
void libcalls_link(struct thread *thread);
/* Whether the recording, which may be NULL, or FTRACE_LIBCALLS asks for the function. */
bool libcalls_wants(const struct recording *recording, const struct catalog_entry *function);

/* What stands in for _Unwind_Find_FDE() if the address is in a wrapper, or else NULL. */
void *libcalls_frame_finder(const void *address);

#endif
