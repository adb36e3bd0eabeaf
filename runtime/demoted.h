/* The functions that a plan has demoted, as a list. Heavy code, under the process lock. */
#ifndef FTRACE_DEMOTED_H
#define FTRACE_DEMOTED_H

#include "plan.h"

/* As in BLOB_DEMOTED, in order of id. It lasts until the next call, and is made again only for
 * another revision, so a forked child has it for nothing. */
const uint32_t *demoted_entries(const struct plan *plan, size_t *count);

#endif
