/* The figures of one interval of a recording that is still going on, from its slice. A call counts
 * in the interval in which it begins, has its length in that in which it ends, and gives each its
 * part of the time. */
#ifndef FTRACE_ANALYSIS_INTERVAL_H
#define FTRACE_ANALYSIS_INTERVAL_H

#include "analysis/edges.h"
#include "analysis/profile.h"

struct interval {
    struct trace *trace; /* a function has the same index in every slice of a recording */
    uint64_t from_ns, to_ns;
    struct replay_carry *carry;
};

struct interval_query {
    enum profile_grouping grouping;
    enum frame_kinds frames; /* both, if the slice has none of this kind */
    bool wants_edges;
};

/* Only CPU times are whole: a thread tells of a sleep when it is over. */
struct interval_figures {
    struct selection selection;
    struct profile profile; /* without `groups`, or the functions that did nothing */
    struct edges edges;
};

/* `earlier` is the interval before, which must have been measured; or NULL. */
bool interval_open(struct interval *interval, const char *path, uint64_t from_ns, uint64_t to_ns,
                   const struct interval *earlier, struct error *error);
struct interval_figures interval_measure(const struct interval *interval,
                                         struct interval_query query);
double interval_rate(const struct interval *interval, uint64_t calls);
void interval_figures_free(struct interval_figures *figures);
void interval_close(struct interval *interval);

#endif
