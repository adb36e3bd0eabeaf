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
    if (!is_guest && !was_on_top)
        stream->ingest->surprises++;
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

/* The index of the newest native frame at or below `index`, or 0. */
static size_t native_from(const struct frame_stack *stack, size_t index)
{
    while (index && stack->frames[index].is_guest)
        index--;
    return index;
}

static bool began_deeper(const struct open_frame *frame, uint32_t stack_bits)
{
    uint64_t deeper_by = low_bits(stack_bits - frame->stack, EVENT_STACK_BITS);
    return deeper_by && !(deeper_by >> (EVENT_STACK_BITS - 1));
}

/* A catcher that has sites has been through unwind_land(). For one that has none, the frames passed
 * by the exception are those that began deeper in the stack. */
void unwind_catch(struct stream *stream, uint32_t stack_bits)
{
    struct frame_stack *stack = stream_stack(stream);
    for (size_t at = stack->depth; (at = native_from(stack, at)); at--) {
        struct open_frame *frame = &stack->frames[at];
        if (frame->has_landed || !began_deeper(frame, stack_bits)) {
            frame->has_landed = false;
            return;
        }
        encoder_close(&stream->encoder, at, CLOSE_UNWOUND);
    }
}

/* After a chain of tail calls that returned, its frames are on top. Below a frame that an exception
 * passed, they were passed too. */
void unwind_deeper(struct stream *stream, uint32_t stack_bits)
{
    const struct frame_stack *stack = stream_stack(stream);
    enum close how = CLOSE_RETURNED;
    for (size_t at = stack->depth;
         (at = native_from(stack, at)) && began_deeper(&stack->frames[at], stack_bits); at--) {
        if (!stack->frames[at].chain_length)
            how = CLOSE_UNWOUND;
        encoder_close(&stream->encoder, at, how);
    }
}

/* Keeps an endless chain shallow. An older frame of the same function stands in for the top one, so
 * the call that follows has the right caller. */
static void fold_chain(struct stream *stream, size_t top)
{
    const struct frame_stack *stack = stream_stack(stream);
    for (size_t at = top - 1; (at = native_from(stack, at)) && stack->frames[at].chain_length;
         at--) {
        if (stack->frames[at].function == stack->frames[top].function) {
            for (; top > at; top = native_from(stack, top - 1))
                encoder_close(&stream->encoder, top, CLOSE_RETURNED);
            return;
        }
    }
}

void unwind_tail_call(struct stream *stream, uint32_t function)
{
    struct frame_stack *stack = stream_stack(stream);
    size_t at = stack->depth;
    /* Those of the functions inlined in this one have come just before. */
    while ((at = native_from(stack, at)) && stack->frames[at].chain_length)
        at--;
    if (!at || stack->frames[at].function != function) /* it began before the recording did */
        return;
    size_t caller = native_from(stack, at - 1);
    unsigned length = caller ? stack->frames[caller].chain_length : 0;
    for (; at <= stack->depth; at++) {
        if (!stack->frames[at].is_guest) {
            length++;
            stack->frames[at].chain_length = MIN(length, CHAIN_LIMIT);
        }
    }
    if (length > CHAIN_LIMIT)
        fold_chain(stream, native_from(stack, stack->depth));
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
