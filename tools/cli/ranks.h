/* A parallel job's ranks: which one we are, and what their files are called. */
#ifndef FTRACE_CLI_RANKS_H
#define FTRACE_CLI_RANKS_H

#include "analysis/selection.h"

/* If a launcher's variables say that we are one of several ranks, sets `rank` and puts it into the
 * output's name: trace.ftrace becomes trace.rank3.ftrace. A pipe or a device keeps its name. */
void ranks_find_own(struct trace_rank *rank, const char **output);

/* What a recording to `path` left: that file or, if there is none, those of a job's ranks. */
text_list ranks_find_files(const char *path);

#endif
