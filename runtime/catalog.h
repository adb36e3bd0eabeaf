/* Every function that has an id, with what the plan in force says of it. Heavy code, under the
 * process lock. */
#ifndef FTRACE_CATALOG_H
#define FTRACE_CATALOG_H

#include "function.h"

/* Visits the functions of loaded modules, and then the guests. */
void catalog_each(void (*visit)(const struct catalog_entry *entry, void *context), void *context);
/* False if no loaded module has the id, and no guest. */
bool catalog_find(uint32_t id, struct catalog_entry *entry);

#endif
