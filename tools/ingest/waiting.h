/* What the recorder needs of a stream, to say what its thread is waiting for. */
#ifndef FTRACE_INGEST_WAITING_H
#define FTRACE_INGEST_WAITING_H

#include "ingest/stream.h"

struct waiting_frame {
    uint64_t call;     /* tells it from the thread's other calls */
    uint32_t function; /* its number in the file */
};

/* `index` runs from 1, the outermost, to stream_top().depth. */
struct waiting_frame waiting_frame(const struct stream *stream, size_t index);
/* Says what the innermost call waited for, in place of what was said before. */
void waiting_set(struct stream *stream, const char *text);

#endif
