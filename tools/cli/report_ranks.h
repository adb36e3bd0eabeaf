/* What `ftrace report` adds when its files are the ranks of a job. Files that have no rank go by
 * their order. */
#ifndef FTRACE_CLI_REPORT_RANKS_H
#define FTRACE_CLI_REPORT_RANKS_H

#include "analysis/merge.h"
#include "present/table.h"

enum { REPORT_RANKS_COLUMNS = 4 * MEASURES };

struct report_ranks {
    const struct merge *merge;
    const struct selection *selection;
    const struct profile *profile;
};

/* Whether every file knows its rank. */
bool report_ranks_are_known(const struct trace *trace);

/* Says which rank lags, and warns unless the files are one whole job. */
void report_ranks_summary(struct report_ranks ranks);
/* A table with a row for each rank. */
void report_ranks_totals(struct report_ranks ranks);
void report_ranks_notes(struct report_ranks ranks);

/* Each fills REPORT_RANKS_COLUMNS of the table of functions. Text shows one measure. */
void report_ranks_columns(struct report_ranks ranks, enum measure shown, struct column *columns);
void report_ranks_cells(struct report_ranks ranks, const struct profile_row *row,
                        struct cell *cells);

#endif
