/* Reads the flat profile of many files, with one open at a time. */
#ifndef FTRACE_CLI_INPUT_FILES_H
#define FTRACE_CLI_INPUT_FILES_H

#include "analysis/merge.h"

/* As input_open() and profile_build(). The selection is of an outline, so it has nothing to replay.
 * `merge` is zero at first, and merge_free() releases it. Exits on bad input. */
struct profile input_files_merge(const char *const *paths, size_t count, struct merge *merge,
                                 struct selection *selection);

#endif
