/* Viewers merge processes or threads that share an id, as they do after an exec or in merged files.
 * These are the real ids, but for repeats, which are numbered from 100,000,000. */
#ifndef FTRACE_EXPORT_VIEWER_IDS_H
#define FTRACE_EXPORT_VIEWER_IDS_H

#include "trace/trace.h"

struct viewer_ids {
    uint32_t *pids, *tids; /* by process and by thread. The caller frees both */
};

struct viewer_ids viewer_ids_assign(const struct trace *trace);

#endif
