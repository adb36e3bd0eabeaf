/* Follows a process's changes of plan. */
#ifndef FTRACE_INGEST_PLANS_H
#define FTRACE_INGEST_PLANS_H

#include "ingest/state.h"

/* A BLOB_DEMOTED. False if it makes no sense. */
bool plans_take_list(struct stream *stream, struct scanner *scanner);
/* A NOTE_PLAN. The frames of functions that have been demoted end here: their exits may be missed.
 */
enum step plans_follow(struct stream *stream, uint64_t value);
/* For a thread that is gone, and may have run on under later plans. */
void plans_leave(struct stream *stream);

#endif
