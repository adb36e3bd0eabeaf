#include "ingest/tape.h"

#include "ingest/calls.h"

/* Put off, since the thread's processor holds these, and most frames close before they are needed.
 */
void tape_fetch_stacks(struct stream *stream)
{
    struct frame_stack *stack = stream_stack(stream);
    for (size_t at = stack->depth; stream->tape && at && !stack->frames[at].has_stacks_below;
         at--) {
        struct open_frame *frame = &stack->frames[at];
        if (frame->is_on_tape)
            frame->stack = tape_stack_bits(stream->tape, frame->stack);
        frame->is_on_tape = false;
        frame->has_stacks_below = true;
    }
}

enum step tape_change(struct stream *stream, uint64_t value)
{
    const struct ingest_hooks *hooks = &stream->ingest->hooks;
    if (!hooks->find_tape || !value == !stream->tape)
        return STEP_NONSENSE;
    if (!value) {
        tape_fetch_stacks(stream);
        stream->tape = NULL;
        hooks->release_tape(hooks->context, stream->owner);
        return STEP_DONE;
    }
    stream->tape = hooks->find_tape(hooks->context, value - 1);
    stream->tape_start += TAPE_EVENTS;
    stream->tape_used = 0;
    return stream->tape ? STEP_DONE : STEP_NONSENSE;
}

static enum step take_event(struct stream *stream, size_t index)
{
    uint64_t word = low_bits(stream->tape->events[index], EVENT_STACK_SHIFT);
    if (!(word & 3))
        return STEP_NONSENSE;
    uint64_t stack = tape_stack_bits(stream->tape, index);
    return calls_take(stream,
                      word | stack << EVENT_STACK_SHIFT | stream->clock << EVENT_TIME_SHIFT);
}

/* A note that a signal handler overtook names a position that has been passed. */
enum step tape_read_to(struct stream *stream, uint64_t position)
{
    if (position <= stream->tape_start + stream->tape_used)
        return STEP_DONE;
    size_t end = position - stream->tape_start;
    if (!stream->tape || end > TAPE_EVENTS)
        return STEP_NONSENSE;
    while (stream->tape_used < end && !stream->ingest->has_failed) {
        size_t taken = batch_take_tape(&stream->encoder, &stream->process->symbols, stream->tape,
                                       stream->tape_used, end);
        if (taken) {
            encoder_flush(&stream->encoder, false);
            writer_pulse(stream->ingest->group.writer);
        } else {
            enum step step = take_event(stream, stream->tape_used);
            if (step != STEP_DONE)
                return step;
            taken = 1;
        }
        stream_note_step(stream, STEP_DONE);
        stream->tape_used += taken;
    }
    return STEP_DONE;
}
