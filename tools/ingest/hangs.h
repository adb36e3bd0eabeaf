/* A thread that is blocked logs nothing. So at a snapshot, and as its stream is closed, its open
 * calls are made to last for as long as it is known to have lived: until the time that is given
 * here or, if it ended with its process, the last event of that. */
#ifndef FTRACE_INGEST_HANGS_H
#define FTRACE_INGEST_HANGS_H

#include "ingest/hooks.h"

struct ingest;
struct stream;

void stream_set_silence(struct stream *stream, struct stream_silence silence);
/* From writer_end.add_last_blocks, after a flush: ends each thread's open calls as unfinished, in
 * that snapshot alone. */
void ingest_write_open_calls(const struct ingest *ingest);
/* Tells of the watched calls that are still open, and have passed their limits by `margin_ns`. */
void ingest_find_hung_calls(struct ingest *ingest, uint64_t margin_ns);
/* The streams that are still to be closed are those of threads that run on. */
void ingest_stop(struct ingest *ingest);

/* For stream_close(). */
void hangs_finish(struct stream *stream);

#endif
