/* Decodes a block of samples. Those of format 1 come as cut stacks of one untraced frame. */
#ifndef FTRACE_TRACE_SAMPLE_READER_H
#define FTRACE_TRACE_SAMPLE_READER_H

#include "trace/sample.h"
#include "trace/store.h"

/* Zero is ready for use, and at its end. Several may read one trace at once. */
struct sample_reader {
    struct trace *trace;
    const struct sample_block *block;
    struct body_reader body;
    struct scanner rows;
    bool has_stacks;
    uint64_t tick;
    ARRAY(struct sample_frame) frames;
    ARRAY(const char *) files;
};

/* Each returns false, and marks the trace, if the block is damaged. */
bool sample_reader_open(struct sample_reader *reader, struct trace *trace,
                        const struct sample_block *block);
/* Also false at the block's end. Functions are the trace's. The frames last until the next call,
 * and the file's name, of which there is one copy, as long as the trace. */
bool sample_reader_next(struct sample_reader *reader, struct sample *sample);
void sample_reader_free(struct sample_reader *reader);

#endif
