/* The tree for formats that spell out every stack in full. */
#ifndef FTRACE_EXPORT_STACKS_H
#define FTRACE_EXPORT_STACKS_H

#include "analysis/tree.h"
#include "export/export.h"

/* Such a file grows with the square of the depth, so past 50 million frames recursion is folded,
 * with a warning. A count-mode trace gives every function directly under the root. */
struct tree stacks_build(const struct export_job *job);

#endif
