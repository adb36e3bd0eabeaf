#include "trace/compressor.h"

#define ZSTD_STATIC_LINKING_ONLY /* for the name of one parameter */
#include <zstd.h>

enum {
    /* Hardly looks for matches, and so leaves nearly all to the Huffman coder. */
    NOISE_LEVEL = -1000,
    LEAST_STEP = 8 << 10,
    MOST_STEP = 128 << 10,
};

void compressor_init(struct compressor *compressor)
{
    *compressor =
        (struct compressor){memory_checked(ZSTD_createCCtx()), .steps = {LEAST_STEP, LEAST_STEP}};
    ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
}

/* Each step ends a zstd block, which costs time, so steps are as long as the pulse will bear. */
static void pulse(const struct compressor *compressor, size_t *step)
{
    bool was_in_time = compressor->pulse(compressor->pulse_context);
    *step = was_in_time ? MIN(*step + *step / 8, MOST_STEP) : MAX(*step / 2, LEAST_STEP);
}

bool compressor_add(struct compressor *compressor, struct writer_part part, struct bytes *bytes)
{
    size_t *step = &compressor->steps[part.is_noise];
    ARRAY_RESERVE(*bytes, bytes->count + ZSTD_compressBound(part.size) + part.size / 64 + 64);
    ZSTD_outBuffer out = {bytes->items, bytes->capacity, bytes->count};
    ZSTD_inBuffer in = {part.data, 0, 0};
    /* With a pulse the clock is sampled, and its deltas are mostly zero. */
    ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_compressionLevel,
                           part.is_noise && !compressor->pulse ? NOISE_LEVEL : 1);
    ZSTD_CCtx_setPledgedSrcSize(compressor->context, part.size);
    do {
        in.size = compressor->pulse ? MIN(part.size, in.size + *step) : part.size;
        ZSTD_EndDirective how = in.size == part.size ? ZSTD_e_end : ZSTD_e_flush;
        /* The buffer holds the worst case, so only a lack of memory leaves anything over. */
        if (ZSTD_compressStream2(compressor->context, &out, &in, how) != 0)
            return false;
        if (compressor->pulse)
            pulse(compressor, step);
    } while (in.size < part.size);
    bytes->count = out.pos;
    return true;
}

void compressor_free(struct compressor *compressor)
{
    ZSTD_freeCCtx(compressor->context);
}
