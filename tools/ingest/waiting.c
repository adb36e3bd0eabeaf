#include "ingest/waiting.h"

#include "ingest/state.h"

struct waiting_frame waiting_frame(const struct stream *stream, size_t index)
{
    const struct open_frame *frame = &stream->encoder.stack.frames[index];
    return (struct waiting_frame){frame->call, frame->function};
}

void waiting_set(struct stream *stream, const char *text)
{
    struct encoder *encoder = &stream->encoder;
    uint32_t key =
        encoder_key(encoder, &(struct trace_key){"waited for", KEY_WAIT, .type = KEY_POINTER});
    encoder_value(encoder, encoder->stack.depth, &(struct value){key, .text = text});
}
