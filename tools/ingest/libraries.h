/* The functions of libraries without sites, whose calls `record --libcalls` follows. */
#ifndef FTRACE_INGEST_LIBRARIES_H
#define FTRACE_INGEST_LIBRARIES_H

#include "ingest/state.h"

/* As writer_function(), for one that is named by its symbol. `flags` are its blob's. */
uint32_t libraries_add_function(struct writer *writer, struct trace_function function,
                                uint32_t flags);
/* Turns the id in the stream's BLOB_LANDING into a number. False if the blob is too short. */
bool libraries_number_landing(struct stream *stream);

#endif
