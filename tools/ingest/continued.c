#include "ingest/continued.h"

#include "ingest/plans.h"
#include "ingest/state.h"

void continued_set_ids(struct stream *stream, uint32_t pid, uint32_t tid)
{
    stream->encoder.identity.pid = pid;
    stream->encoder.identity.tid = tid;
}

void continued_open(struct stream *stream, const struct continued_frames *frames)
{
    for (size_t i = 0; i < frames->count; i++) {
        const struct continued_frame *from = &frames->items[i];
        struct open_frame *frame = stream_has_demoted(stream, from->function)
                                       ? NULL
                                       : encoder_enter(&stream->encoder, from->function, false);
        if (frame)
            frame->stack = (uint32_t)event_stack_bits(from->stack);
    }
    stream->has_continued_frames |= frames->count != 0;
}

void continued_pass_time(struct stream *stream, uint64_t off_cpu_ns)
{
    if (off_cpu_ns)
        encoder_off_cpu(&stream->encoder, off_cpu_ns);
}

void continued_add_still_thread(struct ingest *ingest, const struct still_thread *thread,
                                const struct continued_frames *frames)
{
    struct stream *stream = stream_open(ingest, NULL);
    struct encoder *encoder = &stream->encoder;
    stream->process = ingest_join_process(ingest, thread->ids.process);
    encoder->identity.process = thread->ids.process;
    encoder->identity.process_name = thread->process_name;
    encoder->identity.name = thread->name;
    continued_set_ids(stream, thread->ids.pid, thread->ids.tid);
    plans_leave(stream); /* so that it knows what is demoted by now */
    encoder->tick = MAX(encoder->tick, thread->from_tick);
    continued_open(stream, frames);
    encoder->tick = MAX(encoder->tick, thread->to_tick);
    continued_pass_time(stream, thread->off_cpu_ns);
    stream_close(stream);
}
