/* Turns the runtime's streams of words (runtime/event_layout.h) into a trace. It trusts none of
 * them: what makes no sense ends that stream and makes the trace incomplete.
 *
 * One stream can depend on another, for a function's name, a fiber's frames or a parent's stack.
 * It then stalls. So feed every stream all that it has, call ingest_end_pass(), and repeat. */
#ifndef FTRACE_INGEST_INGEST_H
#define FTRACE_INGEST_INGEST_H

#include "runtime/event_layout.h"
#include "trace/writer.h"

struct stream;

struct ingest_event {
    void *owner; /* as given to stream_open() */
    struct blob_thread thread;
    uint64_t tick;
};

/* What concerns the caller and not the trace. Each may be NULL. */
struct ingest_hooks {
    void *context;
    /* BLOB_SNAPSHOT, _SWITCHES, _CODE and _REGION. A NUL follows the bytes. */
    void (*blob)(void *context, const struct ingest_event *event, enum blob type,
                 const uint8_t *bytes, size_t size);
    void (*counters)(void *context, const struct ingest_event *event, uint64_t page,
                     uint64_t chunk);
    /* The thread's next tape, or NULL if there is no such chunk; and that it has all been read. */
    const volatile struct tape *(*find_tape)(void *context, uint64_t chunk);
    void (*release_tape)(void *context, void *owner);
    void (*clocks)(void *context, uint64_t tick, uint64_t ns);
};

/* No event is earlier than `start_tick`. */
struct ingest *ingest_open(struct writer *writer, uint64_t start_tick,
                           const struct ingest_hooks *hooks);
/* Lets the stream that has stalled longest go on, if all others have been fed all that they had
 * since, which `was_thorough` vouches for. Returns true if any stream is still to be fed what it
 * stalled at. */
bool ingest_end_pass(struct ingest *ingest, bool was_thorough);
/* Writes every thread's open block. With `all_stacks`, idle threads get one too. */
void ingest_flush(struct ingest *ingest, bool all_stacks);
/* Frees the names of a process that has ended. False while it has open streams. */
bool ingest_forget_process(struct ingest *ingest, uint32_t serial);
/* Records the runtime's `enum loss` bits as problems. */
void ingest_losses(struct ingest *ingest, uint32_t losses);
/* Records that the runtime's memory or file held nonsense. */
void ingest_damage(struct ingest *ingest);
/* True after damage, or past a limit: there is no point in going on. */
bool ingest_has_failed(const struct ingest *ingest);
/* Close the streams first. */
void ingest_close(struct ingest *ingest);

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
/* Adds calls that have no events, for the functions whose ids begin at `first_id`. Returns false,
 * and adds nothing, if one belongs to a function that has no name yet. */
bool stream_add_counts(struct stream *stream, uint64_t first_id, const volatile uint64_t *counts,
                       size_t count);
/* Writes those that were added since the last time, which must be all that were made until `tick`.
 * Closing the stream does so too. */
void stream_write_counts(struct stream *stream, uint64_t tick);
/* The thread is gone. */
void stream_close(struct stream *stream);

#endif
