/* Which functions make tracing slow: those that run so briefly that their hooks cost more. */
#ifndef FTRACE_ANALYSIS_OVERHEAD_H
#define FTRACE_ANALYSIS_OVERHEAD_H

#include "analysis/profile.h"

enum { OVERHEAD_CULPRITS = 12 };

struct overhead {
    double hooks_ns;                      /* the estimated cost of all hooks */
    uint32_t culprits[OVERHEAD_CULPRITS]; /* functions, the most called first */
    size_t count;                         /* 0 if the overhead is too small to matter */
    double share;                         /* of the hooks' cost, from 0 to 1, that they cause */
};

/* `profile` must not be grouped. */
struct overhead overhead_find(const struct selection *selection, const struct profile *profile);

/* Options for `ftrace record` that leave the culprits out, quoted for a shell. The caller frees. */
char *overhead_exclusions(const struct overhead *overhead, const struct trace *trace);

#endif
