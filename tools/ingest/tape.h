/* Reads the calls that a thread put on its tapes. They take the time of the word before them. */
#ifndef FTRACE_INGEST_TAPE_H
#define FTRACE_INGEST_TAPE_H

#include "ingest/state.h"

/* For NOTE_TAPE and NOTE_TAPE_AT. */
enum step tape_change(struct stream *stream, uint64_t value);
enum step tape_read_to(struct stream *stream, uint64_t position);
/* Call it before the `stack` of a frame is read, or frames are moved or copied. */
void tape_fetch_stacks(struct stream *stream);

#endif
