#include "ingest/guests.h"

#include <assert.h>

#include "ingest/problems.h"

/* A suspended frame, and the guest frames that were above it, outermost first. */
struct suspended_call {
    struct suspended_call *older; /* with the same key, if the program gave no address */
    size_t depth;
    struct open_frame frames[]; /* from 1, as in a frame_stack */
};

/* Calls without an address pair up by fiber and function. Their keys are no addresses. */
static uint64_t key_of(const struct stream *stream, uint32_t function, uint64_t call)
{
    uint64_t fiber = stream->guest_fiber ? stream->guest_fiber : ~stream->encoder.identity.thread;
    return call ? call : (fiber * 0x9e3779b97f4a7c15u + function) | 1ull << 63;
}

static void free_calls(struct suspended_call *call)
{
    while (call) {
        struct suspended_call *older = call->older;
        free(call);
        call = older;
    }
}

static struct suspended_call *take_calls(struct stream *stream, uint64_t key)
{
    return (void *)(uintptr_t)map_remove(&stream->process->suspended_calls, key);
}

void guests_suspend(struct stream *stream, uint32_t function, uint64_t call)
{
    struct frame_stack *stack = stream_stack(stream);
    uint64_t key = key_of(stream, function, call);
    if (call)
        free_calls(take_calls(stream, key)); /* it was dropped, and its address is in use again */
    size_t index = stack->guests ? stack->depth : 0, depth = 1;
    for (; index && stack->frames[index].function != function; index--)
        depth += stack->frames[index].is_guest;
    if (!index)
        return;
    struct suspended_call *aside =
        memory_new(1, sizeof *aside + (depth + 1) * sizeof *aside->frames);
    aside->older = take_calls(stream, key);
    aside->depth = depth;
    for (size_t at = stack->depth; at >= index; at--) {
        if (!stack->frames[at].is_guest)
            continue;
        encoder_touch(&stream->encoder); /* a new block begins a new piece */
        aside->frames[depth--] = encoder_set_aside(&stream->encoder, stack->frames[at]);
        encoder_close(&stream->encoder, at, CLOSE_SUSPENDED);
    }
    assert(!depth);
    map_put(&stream->process->suspended_calls, key, (uintptr_t)aside);
}

void guests_resume(struct stream *stream, uint32_t function, uint64_t call)
{
    struct encoder *encoder = &stream->encoder;
    uint64_t key = key_of(stream, function, call);
    struct suspended_call *aside = take_calls(stream, key);
    if (aside && aside->older)
        map_put(&stream->process->suspended_calls, key, (uintptr_t)aside->older);
    bool has_room;
    if (aside && aside->frames[1].function == function) {
        for (size_t i = 1; i <= aside->depth; i++)
            aside->frames[i].saves = encoder->guest_saves;
        struct frame_stack frames = {aside->frames, aside->depth, 0, aside->depth};
        has_room = encoder_continue(encoder, &frames);
    } else {
        has_room = encoder_enter(encoder, function, false); /* it began out of sight */
    }
    free(aside);
    if (!has_room)
        ingest_refuse_depth(stream->ingest);
}

void guests_forget(struct ingest_process *process)
{
    for (size_t i = 0; i < process->suspended_calls.capacity; i++)
        free_calls((void *)(uintptr_t)process->suspended_calls.entries[i].value);
    map_free(&process->suspended_calls);
}

void guests_set_cost(struct stream *stream, uint32_t cost)
{
    stream->process->guest_cost = cost;
    for (struct stream *other = stream->ingest->streams; other; other = other->next)
        if (other->process == stream->process)
            other->encoder.guest_cost = cost;
}
