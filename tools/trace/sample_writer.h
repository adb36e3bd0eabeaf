/* Gathers one thread's CPU samples into blocks. docs/sampling.md describes them. */
#ifndef FTRACE_TRACE_SAMPLE_WRITER_H
#define FTRACE_TRACE_SAMPLE_WRITER_H

#include "base/bytes.h"
#include "trace/writer.h"

/* A thread from its start or exec to its end or next exec. The caller sets the first two groups,
 * and zeroes the rest. */
struct sample_track {
    uint64_t thread, process; /* serial numbers, unique among tracks */
    uint32_t pid, tid;
    char process_name[16], name[16];

    uint64_t process_start_tick, start_tick;
    uint64_t period_ns; /* the CPU time that a sample stands for */

    uint64_t first_tick, last_tick, count;
    struct bytes body;
    bool is_in_file;
};

/* Ticks should not fall. */
void sample_track_add(struct sample_track *track, struct writer *writer, uint64_t tick,
                      uint32_t function);
/* Writes what has gathered. The thread is known to have lived until `tick`. */
void sample_track_flush(struct sample_track *track, struct writer *writer, uint64_t tick);
/* Likewise, for a thread that ended at `tick`. Frees the track's memory. */
void sample_track_finish(struct sample_track *track, struct writer *writer, uint64_t tick);

#endif
