/* Finds, for each sampled thread of a file, the traced thread that it is. The kernel and the
 * runtime agree only on ids, which are reused and survive an exec, so the two must also overlap in
 * time. */
#ifndef FTRACE_TRACE_SAMPLE_INDEX_H
#define FTRACE_TRACE_SAMPLE_INDEX_H

#include "trace/store.h"

/* Zero is empty. */
struct sample_index {
    ARRAY(struct sampled_thread) threads;
    struct map by_serial; /* index + 1 */
};

/* Takes a BLOCK_SAMPLES. Returns false if its head makes no sense. */
bool sample_index_add(struct sample_index *index, struct trace *trace, struct scanner *head,
                      const struct stored_body *body);
/* Gives the samples to the file's blocks of events, which begin at `first_block`, and adds threads,
 * blocks and ticks for the times that those do not cover. Frees the index. */
void sample_index_finish(struct sample_index *index, struct trace *trace, uint32_t file,
                         size_t first_block);

#endif
