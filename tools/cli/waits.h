/* What was waited for, as `report` and `slowest` say it. */
#ifndef FTRACE_CLI_WAITS_H
#define FTRACE_CLI_WAITS_H

#include "analysis/waits.h"

/* A table of the first `count` rows; in JSON, the array "waits". */
void waits_print_table(const struct selection *selection, const struct waits *waits, size_t count);
/* For a report in text or JSON: the longest that are known, if they are much of `wall_ns`. */
void waits_print_summary(const struct selection *selection, struct times total);
/* For one call, in text or JSON. */
void waits_print_in_call(const struct selection *selection, uint64_t id, uint64_t start_ns,
                         uint64_t end_ns, struct times duration);

#endif
