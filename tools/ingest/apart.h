/* Lets several threads feed streams at once, one stream each.
 *
 * Meanwhile all that the streams share is constant, but for the writer, which has a lock. A stream
 * takes only the words that concern it alone, and stalls at any other, which is then to be fed
 * again in the usual way. So a new kind of note needs no care until it is listed in apart.c. */
#ifndef FTRACE_INGEST_APART_H
#define FTRACE_INGEST_APART_H

#include <stdbool.h>
#include <stdint.h>

struct ingest;

/* Between these two, call only stream_feed(), stream_tape_end() and stream_feed_tape(). */
void ingest_begin_apart(struct ingest *ingest);
void ingest_end_apart(struct ingest *ingest);

bool apart_may_take(uint64_t word);

#endif
