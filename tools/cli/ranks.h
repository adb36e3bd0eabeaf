/* A parallel job's ranks: which one we are, and what their files are called. */
#ifndef FTRACE_CLI_RANKS_H
#define FTRACE_CLI_RANKS_H

#include "analysis/selection.h"

/* As the launcher's variables say. Zero unless there are several ranks. */
struct trace_rank ranks_find_own(void);

/* trace.ftrace gives trace.rank3.ftrace. The caller frees it. */
char *ranks_path(const char *path, uint32_t rank);

/* What a recording to `path` left: that file or, if there is none, those of a job's ranks. */
text_list ranks_find_files(const char *path);

#endif
