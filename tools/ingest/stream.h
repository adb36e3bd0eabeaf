/* Reads one thread's words, and hands each to the part that knows what it does to the stack. */
#ifndef FTRACE_INGEST_STREAM_H
#define FTRACE_INGEST_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ingest;
struct stream;

enum stream_status {
    STREAM_DRAINED,   /* at an empty slot */
    STREAM_CHUNK_END, /* feed the next chunk from its start */
    STREAM_STALLED,
    STREAM_BROKEN, /* for good */
};

struct stream *stream_open(struct ingest *ingest, void *owner);
/* Reads a chunk, which may still be growing, from `*position`, and advances that. */
enum stream_status stream_feed(struct stream *stream, const volatile uint64_t *words, size_t count,
                               size_t *position);
/* A thread's latest calls may be on its tape, with no word of them in the stream. To read those,
 * find where they end, which is 0 if there are none; feed the stream until it is drained; and then
 * feed the tape. That returns false if it stalls. */
uint64_t stream_tape_end(const struct stream *stream);
bool stream_feed_tape(struct stream *stream, uint64_t end);
/* Where the thread was at its last event. */
struct stream_top {
    size_t depth;
    uint32_t function; /* its number in the file, if there is any depth */
    uint64_t tick;
    const char *name; /* lasts until the stream is fed */
    bool has_called_exit;
};
struct stream_top stream_top(const struct stream *stream);
/* The thread is gone. */
void stream_close(struct stream *stream);

#endif
