#include "trace/sample_writer.h"

#include "trace/format.h"

static void write_block(struct sample_track *track, struct writer *writer, uint64_t tick)
{
    struct thread_identity identity = {track->thread, track->process,      track->pid,
                                       track->tid,    track->process_name, track->name};
    struct samples_head numbers = {
        .process_start_tick = track->process_start_tick,
        .start_tick = track->start_tick,
        .alive_tick = MAX(tick, track->last_tick),
        .first_tick = track->first_tick,
        .last_tick = track->last_tick,
        .period_ns = track->period_ns,
        .size = track->body.count,
    };
    struct bytes head = {0};
    format_add_identity(&head, &identity);
    format_add_numbers(&head, &numbers, sizeof numbers);
    struct writer_part part = {track->body.items, track->body.count, false};
    writer_block(writer, BLOCK_SAMPLES, &head, &part, 1, 0);
    free(head.items);
    free(track->body.items);
    track->body = (struct bytes){0};
    track->first_tick = track->last_tick;
    track->count = 0;
    track->is_in_file = true;
}

void sample_track_add(struct sample_track *track, struct writer *writer, uint64_t tick,
                      uint32_t function)
{
    tick = MAX(tick, track->last_tick);
    if (!track->count)
        track->first_tick = track->last_tick = tick;
    bytes_add_number(&track->body, tick - track->last_tick);
    bytes_add_number(&track->body, function);
    track->last_tick = tick;
    if (++track->count == FORMAT_BLOCK_SAMPLES)
        write_block(track, writer, tick);
}

void sample_track_flush(struct sample_track *track, struct writer *writer, uint64_t tick)
{
    if (track->count)
        write_block(track, writer, tick);
}

void sample_track_finish(struct sample_track *track, struct writer *writer, uint64_t tick)
{
    if (track->count || track->is_in_file)
        write_block(track, writer, tick);
}
