#include "trace/sample_writer.h"

#include <assert.h>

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
        .period_ns = track->last_weight_ns,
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
    track->last_stack.count = 0;
    map_free(&track->files);
    track->first_tick = track->last_tick;
    track->count = 0;
    track->is_in_file = true;
}

static void add_file(struct sample_track *track, const char *file)
{
    uint64_t known = map_get(&track->files, (uintptr_t)file);
    bytes_add_number(&track->body, known ? known - 1 : track->files.count);
    if (!known) {
        bytes_add_text(&track->body, file);
        map_put(&track->files, (uintptr_t)file, track->files.count + 1);
    }
}

/* Only where it differs from the one before. */
static void add_stack(struct sample_track *track, const struct sample_frame *frames, size_t depth)
{
    struct sample_frame *last = ARRAY_RESERVE(track->last_stack, depth + 1);
    size_t kept = 0;
    while (kept < MIN(depth, track->last_stack.count) &&
           last[kept].function == frames[kept].function)
        kept++;
    bytes_add_number(&track->body, track->last_stack.count - kept);
    bytes_add_number(&track->body, depth - kept);
    for (size_t i = kept; i < depth; i++) {
        bytes_add_number(&track->body, frames[i].function);
        last[i] = frames[i];
    }
    track->last_stack.count = depth;
}

void sample_track_add(struct sample_track *track, struct writer *writer,
                      const struct sample *sample)
{
    assert(sample->depth <= SAMPLE_DEPTH_LIMIT && (sample->depth || sample->is_in_runtime));
    uint64_t tick = MAX(sample->tick, track->last_tick);
    if (!track->count) {
        track->first_tick = track->last_tick = tick;
        bytes_add_number(&track->body, SAMPLE_BODY_HAS_STACKS);
    }
    track->last_weight_ns = MIN(sample->weight_ns, SAMPLE_WEIGHT_LIMIT);
    bytes_add_number(&track->body, tick - track->last_tick);
    bytes_add_number(&track->body, track->last_weight_ns);
    bytes_add_number(&track->body, (sample->is_cut ? SAMPLE_IS_CUT : 0) |
                                       (sample->is_in_runtime ? SAMPLE_IS_IN_RUNTIME : 0));
    bytes_add_number(&track->body, sample->line);
    if (sample->line)
        add_file(track, sample->file);
    add_stack(track, sample->frames, sample->depth);
    track->last_tick = tick;
    /* A small ring wants small blocks, of samples as of events. */
    if (++track->count == FORMAT_BLOCK_SAMPLES ||
        track->body.count >= MIN(SAMPLE_BODY_LIMIT / 2, 4 * writer_block_events(writer)))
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
    free(track->last_stack.items);
}
