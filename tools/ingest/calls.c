#include "ingest/calls.h"

#include "ingest/problems.h"
#include "ingest/unwind.h"

void calls_take_time(struct stream *stream, uint64_t word)
{
    uint64_t step = low_bits((word >> EVENT_TIME_SHIFT) - stream->clock, EVENT_TIME_BITS);
    stream->clock += step;
    stream->encoder.tick += step;
}

void calls_enter(struct stream *stream, uint32_t function, uint32_t stack_bits, bool is_counted)
{
    struct open_frame *frame = encoder_enter(&stream->encoder, function, is_counted);
    if (!frame) {
        ingest_refuse_depth(stream->ingest);
        return;
    }
    frame->stack = stack_bits;
}

enum step calls_take(struct stream *stream, uint64_t word)
{
    uint32_t function;
    enum step step = stream_find_function(
        stream, low_bits(word >> EVENT_FUNCTION_SHIFT, EVENT_FUNCTION_BITS), &function);
    if (step != STEP_DONE)
        return step;
    calls_take_time(stream, word);
    if ((word & 3) == EVENT_ENTER)
        calls_enter(stream, function, (uint32_t)(word >> EVENT_STACK_SHIFT), true);
    else if ((word & 3) == EVENT_LEAF)
        encoder_leaf(&stream->encoder, function);
    else
        unwind_exit(stream, function, encoder_is_guest(&stream->encoder, function));
    return STEP_DONE;
}
