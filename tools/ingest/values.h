/* Takes the keys and values of runtime/value_layout.h. */
#ifndef FTRACE_INGEST_VALUES_H
#define FTRACE_INGEST_VALUES_H

#include "ingest/state.h"

/* BLOB_KEY. False if it makes no sense. */
bool values_take_key(struct stream *stream, struct scanner *blob);
/* NOTE_VALUE. */
enum step values_take(struct stream *stream, uint64_t word);

#endif
