/* Turns the runtime's streams of words (runtime/event_layout.h) into a trace. It trusts none of
 * them: what makes no sense ends that stream and makes the trace incomplete.
 *
 * One stream can depend on another, for a function's name, a fiber's frames or a parent's stack.
 * It then stalls. So feed every stream all that it has, call ingest_end_pass(), and repeat. */
#ifndef FTRACE_INGEST_INGEST_H
#define FTRACE_INGEST_INGEST_H

#include "ingest/apart.h"
#include "ingest/counts.h"
#include "ingest/hangs.h"
#include "ingest/hooks.h"
#include "ingest/problems.h"
#include "ingest/slow_calls.h"
#include "ingest/stream.h"
#include "trace/writer.h"

/* No event is earlier than `start_tick`. */
struct ingest *ingest_open(struct writer *writer, uint64_t start_tick,
                           const struct ingest_hooks *hooks);
/* Before any stream is fed. */
void ingest_watch(struct ingest *ingest, struct slow_calls slow);
/* Lets the stream that has stalled longest go on, if all others have been fed all that they had
 * since, which `was_thorough` vouches for. Returns true if any stream is still to be fed what it
 * stalled at. */
bool ingest_end_pass(struct ingest *ingest, bool was_thorough);
/* Writes every thread's open block. With `all_stacks`, idle threads get one too. */
void ingest_flush(struct ingest *ingest, bool all_stacks);
/* Frees what it can of a process that has ended. False while it has open streams. */
bool ingest_forget_process(struct ingest *ingest, uint32_t serial);
/* Close the streams first. */
void ingest_close(struct ingest *ingest);

#endif
