/* Calls that a thread has counted, and that have no events. */
#ifndef FTRACE_INGEST_COUNTS_H
#define FTRACE_INGEST_COUNTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct stream;

/* Adds calls that have no events, for the functions whose ids begin at `first_id`. Returns false,
 * and adds nothing, if one belongs to a function that has no name yet. */
bool stream_add_counts(struct stream *stream, uint64_t first_id, const volatile uint64_t *counts,
                       size_t count);
/* Writes those that were added since the last time, which must be all that were made until `tick`.
 * Closing the stream does so too. */
void stream_write_counts(struct stream *stream, uint64_t tick);

#endif
