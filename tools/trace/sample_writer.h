/* Gathers one thread's CPU samples into blocks. docs/format.md describes them. */
#ifndef FTRACE_TRACE_SAMPLE_WRITER_H
#define FTRACE_TRACE_SAMPLE_WRITER_H

#include "base/bytes.h"
#include "trace/sample.h"
#include "trace/writer.h"

/* A thread from its start or exec to its end or next exec. The caller sets the first two groups,
 * and zeroes the rest. */
struct sample_track {
    uint64_t thread, process; /* serial numbers, unique among tracks */
    uint32_t pid, tid;
    char process_name[16], name[16];

    uint64_t process_start_tick, start_tick;

    uint64_t first_tick, last_tick, count;
    uint32_t last_weight_ns;
    struct bytes body;
    /* A block stands alone, so both begin empty in each. */
    ARRAY(struct sample_frame) last_stack;
    struct map files; /* by the name's address: its index + 1 */
    bool is_in_file;
};

/* Ticks should not fall. The file's name must outlive the track, and be under PATH_MAX. */
void sample_track_add(struct sample_track *track, struct writer *writer,
                      const struct sample *sample);
/* Writes what has gathered. The thread is known to have lived until `tick`. */
void sample_track_flush(struct sample_track *track, struct writer *writer, uint64_t tick);
/* Likewise, for a thread that ended at `tick`. Frees the track's memory. */
void sample_track_finish(struct sample_track *track, struct writer *writer, uint64_t tick);

#endif
