#include "ingest/unwind.h"

#include "trace/zone.h"

static bool is_zone(const struct stream *stream, uint32_t function)
{
    return function_is_zone(
        &writer_functions(stream->ingest->group.writer)->functions.items[function]);
}

static bool has_zone_at(struct stream *stream, size_t index)
{
    const struct open_frame *frame = &stream_stack(stream)->frames[index];
    return frame->is_guest && is_zone(stream, frame->function);
}

/* A native frame or a zone takes the zones in it along. */
static void close_frame(struct stream *stream, size_t index, enum close how)
{
    const struct frame_stack *stack = stream_stack(stream);
    bool has_zones = !stack->frames[index].is_guest || has_zone_at(stream, index);
    for (size_t at = stack->depth; has_zones && at > index; at--)
        if (has_zone_at(stream, at))
            encoder_close(&stream->encoder, at, CLOSE_UNWOUND);
    encoder_close(&stream->encoder, index, how);
}

/* If the top native frame does not have it, it began out of sight or has been closed. */
static void exit_zone(struct stream *stream, uint32_t function)
{
    const struct frame_stack *stack = stream_stack(stream);
    size_t index = stack->depth;
    while (index && stack->frames[index].is_guest && stack->frames[index].function != function)
        index--;
    if (!index || stack->frames[index].function != function)
        return;
    close_frame(stream, index, CLOSE_RETURNED);
}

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
        if (stack->frames[at].is_guest == is_guest && !has_zone_at(stream, at)) {
            close_frame(stream, at, CLOSE_UNWOUND);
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
    if (is_guest && is_zone(stream, function)) {
        exit_zone(stream, function);
        return;
    }
    size_t index = find(stack, function);
    bool was_on_top = index && unwind_above(stream, index, is_guest) == 0;
    if (index)
        close_frame(stream, index, CLOSE_RETURNED);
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
        close_frame(stream, at, CLOSE_UNWOUND);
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
        close_frame(stream, at, how);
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
                close_frame(stream, top, CLOSE_RETURNED);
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
            close_frame(stream, at, CLOSE_UNWOUND);
}

size_t unwind_top_zones(struct stream *stream)
{
    size_t zones = 0, depth = stream_stack(stream)->depth;
    while (zones < depth && has_zone_at(stream, depth - zones))
        zones++;
    return zones;
}

void unwind_to_zones(struct stream *stream, size_t zones)
{
    for (size_t open = unwind_top_zones(stream); open > zones; open--)
        encoder_close(&stream->encoder, stream_stack(stream)->depth, CLOSE_UNWOUND);
}

void unwind_guests_since(struct stream *stream, uint64_t token)
{
    const struct frame_stack *stack = stream_stack(stream);
    for (size_t at = stack->depth; at && stack->guests; at--) {
        if (!stack->frames[at].is_guest || has_zone_at(stream, at))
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
