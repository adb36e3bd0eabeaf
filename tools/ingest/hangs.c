#include "ingest/hangs.h"

#include "ingest/state.h"

void stream_set_silence(struct stream *stream, struct stream_silence silence)
{
    stream->silence = silence;
}

/* While a process lives, its other threads say nothing of this one: they may have been read later.
 */
static uint64_t last_known_tick(const struct stream *stream, bool has_ended)
{
    const struct ingest_process *process = stream->process;
    uint64_t last_event = stream->encoder.tick;
    if (!stream->encoder.stack.depth || stream->is_in_runtime)
        return last_event;
    uint64_t tick = MAX(stream->silence.alive_tick, has_ended ? process->last_tick : 0);
    /* Recording stopped meanwhile, which the thread would have logged on waking. */
    if (process->cut_tick >= last_event)
        tick = MIN(tick, process->cut_tick);
    return MAX(tick, last_event);
}

static struct encoder_ending ending_of(const struct stream *stream, bool has_ended)
{
    uint64_t tick = last_known_tick(stream, has_ended), last_event = stream->encoder.tick;
    uint64_t ns = writer_ticks_to_ns(stream->ingest->group.writer, tick - last_event);
    double running = stream->silence.alive_tick > last_event ? stream->silence.running_share : 0;
    /* A reader has a better rate for the clock, and cuts this to the length of the gap. */
    return (struct encoder_ending){tick, running ? (uint64_t)((double)ns * (1 - running)) : 2 * ns};
}

void ingest_stop(struct ingest *ingest)
{
    ingest->is_stopping = true;
}

void hangs_finish(struct stream *stream)
{
    encoder_finish_at(&stream->encoder, ending_of(stream, !stream->ingest->is_stopping));
}

void ingest_write_open_calls(const struct ingest *ingest)
{
    for (const struct stream *stream = ingest->streams; stream; stream = stream->next)
        if (stream->encoder.stack.depth)
            encoder_finish_copy(&stream->encoder, ending_of(stream, false));
}

void ingest_find_hung_calls(struct ingest *ingest, uint64_t margin_ns)
{
    for (const struct stream *stream = ingest->streams; stream; stream = stream->next)
        if (!stream->stall)
            encoder_judge_open_calls(&stream->encoder, last_known_tick(stream, false), margin_ns);
}
