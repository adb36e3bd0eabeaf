#include "ingest/unwind.h"

/* The index of the function's newest frame, or 0. */
static size_t find(const struct frame_stack *stack, uint32_t function)
{
    size_t index = stack->depth;
    while (index && stack->frames[index].function != function)
        index--;
    return index;
}

/* Closes the frames of one kind above `index`, and returns how many there were. */
static size_t unwind_above(struct stream *stream, size_t index, bool is_guest)
{
    const struct frame_stack *stack = stream_stack(stream);
    size_t closed = 0;
    for (size_t at = stack->depth; at > index; at--) {
        if (stack->frames[at].is_guest == is_guest) {
            encoder_close(&stream->encoder, at, CLOSE_UNWOUND);
            closed++;
        }
    }
    return closed;
}

void unwind_exit(struct stream *stream, uint32_t function, bool is_guest)
{
    const struct frame_stack *stack = stream_stack(stream);
    /* With none of its kind open, the frame began before the recording did. */
    if (!(is_guest ? stack->guests : stack->depth - stack->guests))
        return;
    size_t index = find(stack, function);
    bool was_on_top = index && unwind_above(stream, index, is_guest) == 0;
    if (index)
        encoder_close(&stream->encoder, index, CLOSE_RETURNED);
    else if (is_guest)
        unwind_above(stream, 0, true); /* all that are open began inside it */
    stream->ingest->surprises += !is_guest && !was_on_top;
}

void unwind_land(struct stream *stream, uint32_t function)
{
    struct frame_stack *stack = stream_stack(stream);
    size_t index = find(stack, function);
    /* An OpenMP body has its function's landing pads, on a thread that has no frame of it. */
    if (!index)
        return;
    unwind_above(stream, index, false);
    stack->frames[index].has_landed = true;
}

/* A catcher that has sites has been through unwind_land(). For one that has none, the frames passed
 * by the exception are those that began deeper in the stack. */
void unwind_catch(struct stream *stream, uint32_t stack_bits)
{
    struct frame_stack *stack = stream_stack(stream);
    for (size_t at = stack->depth; at; at--) {
        struct open_frame *frame = &stack->frames[at];
        if (frame->is_guest)
            continue;
        uint64_t deeper_by = low_bits(stack_bits - frame->stack, EVENT_STACK_BITS);
        if (frame->has_landed || !deeper_by || deeper_by >> (EVENT_STACK_BITS - 1)) {
            frame->has_landed = false;
            return;
        }
        encoder_close(&stream->encoder, at, CLOSE_UNWOUND);
    }
}

void unwind_to_native_depth(struct stream *stream, size_t depth)
{
    const struct frame_stack *stack = stream_stack(stream);
    for (size_t at = stack->depth; stack->depth - stack->guests > depth; at--)
        if (!stack->frames[at].is_guest)
            encoder_close(&stream->encoder, at, CLOSE_UNWOUND);
}

void unwind_guests_since(struct stream *stream, uint64_t token)
{
    const struct frame_stack *stack = stream_stack(stream);
    for (size_t at = stack->depth; stack->guests; at--) {
        if (!stack->frames[at].is_guest)
            continue;
        if (stack->frames[at].saves < token)
            return;
        encoder_close(&stream->encoder, at, CLOSE_UNWOUND);
    }
}

void unwind_all(struct stream *stream, enum close how)
{
    while (stream_stack(stream)->depth)
        encoder_close(&stream->encoder, stream_stack(stream)->depth, how);
}
