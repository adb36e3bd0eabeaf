/* The records in a stream that are too large for a word: who is writing, and functions' names. */
#ifndef FTRACE_INGEST_BLOBS_H
#define FTRACE_INGEST_BLOBS_H

#include "ingest/state.h"

/* Takes `stream->blob`. False if it makes no sense. */
bool blobs_take(struct stream *stream, enum blob type);

#endif
