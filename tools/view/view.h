/* The self-contained web page. Its code is in page/, and its data follows in three packed sections:
 * the functions, the tree and the timeline. page/model.js reads what this folder's C writes. */
#ifndef FTRACE_VIEW_VIEW_H
#define FTRACE_VIEW_VIEW_H

#include <stdio.h>

#include "analysis/selection.h"

/* `arguments` are the shell words that select the same calls, but for a window. Returns about how
 * many bytes were written. The caller checks `out` for errors. */
uint64_t view_write(const struct selection *selection, const char *arguments, FILE *out);

#endif
