/* Turns a trace's events into properly nested calls, and hands them to a consumer.
 *
 * A call reaches the consumer in one piece or several. It is cut where its fiber is suspended,
 * where a guest and a native frame close out of order, at the edges of a time window and, in a
 * parallel replay, between blocks. Times add up over pieces, and exactly one piece has CALL_COUNTS,
 * so a sum needs no more care than that.
 *
 * Where the trace has samples, frames that events do not show come as pieces with CALL_ESTIMATED,
 * nested like any other. Their time is CPU time, and is taken out of the timed frame beneath. */
#ifndef FTRACE_REPLAY_REPLAY_H
#define FTRACE_REPLAY_REPLAY_H

#include "replay/call.h"
#include "trace/trace.h"

/* Replays thread after thread, in index order, each from start to end. */
void replay_in_order(struct trace *trace, const struct replay_options *options,
                     const struct replay_consumer *consumer, void *context);

/* How many contexts replay_in_parallel() can keep busy on this machine: 1 or more. */
size_t replay_workers(const struct trace *trace);

/* Replays blocks in any order on `count` threads, each with its own context. A context sees some
 * blocks at a time, from an empty stack to an empty stack. Sums equal those of replay_in_order().
 */
void replay_in_parallel(struct trace *trace, const struct replay_options *options,
                        const struct replay_consumer *consumer, void *const *contexts,
                        size_t count);

/* Makes calls whole that began in earlier slices of a recording. `earlier` is the carry of the
 * slice before, or NULL. It passes on what its first replay left open, so give that one no window.
 */
struct replay_carry *replay_carry_next(const struct replay_carry *earlier);
void replay_carry_free(struct replay_carry *carry);

#endif
