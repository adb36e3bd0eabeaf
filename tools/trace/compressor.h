/* Compresses the parts of blocks, and keeps the writer's pulse going meanwhile. */
#ifndef FTRACE_TRACE_COMPRESSOR_H
#define FTRACE_TRACE_COMPRESSOR_H

#include "base/bytes.h"

struct writer_part {
    const void *data;
    size_t size;
    bool is_noise; /* a few values in no order, where a search for repeats wastes time */
};

struct compressor {
    struct ZSTD_CCtx_s *context;
    bool (*pulse)(void *context); /* or NULL */
    void *pulse_context;
    size_t steps[2]; /* bytes between pulses, by `is_noise` */
};

void compressor_init(struct compressor *compressor);
/* Adds the part to `bytes` as one zstd frame. False if there is no memory. */
bool compressor_add(struct compressor *compressor, struct writer_part part, struct bytes *bytes);
void compressor_free(struct compressor *compressor);

#endif
