/* The guest functions that the process has defined, in order of id. Heavy code, under the process
 * lock. */
#ifndef FTRACE_GUESTS_H
#define FTRACE_GUESTS_H

#include "function.h"

/* Tested by ftrace_enter() and ftrace_exit(), as a module's flag is by its branch sites. */
extern volatile uint8_t guest_is_on;
extern uint32_t guest_cost; /* as in BLOB_GUEST_COST */

/* The one with the name, file and line of `wanted`, which is copied if it is new. NULL if it cannot
 * be. */
const struct catalog_entry *guests_define(const struct catalog_entry *wanted);
size_t guests_count(void);
const struct catalog_entry *guests_at(size_t index);

#endif
