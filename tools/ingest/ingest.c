/* What the streams of one recording share: processes and turns. */
#include "ingest/ingest.h"

#include <inttypes.h>

#include "ingest/fibers.h"

struct ingest *ingest_open(struct writer *writer, uint64_t start_tick,
                           const struct ingest_hooks *hooks)
{
    struct ingest *ingest = memory_new(1, sizeof *ingest);
    ingest->group.writer = writer;
    ingest->hooks = *hooks;
    ingest->start_tick = start_tick;
    return ingest;
}

void ingest_watch(struct ingest *ingest, struct slow_calls slow)
{
    ingest->group.slow = slow;
}

static void free_process(struct ingest_process *process)
{
    fibers_forget(process);
    demotions_free(&process->demotions);
    free(process->symbols.items);
    free(process->symbols.keys);
    map_free(&process->known_keys);
    free(process);
}

bool ingest_forget_process(struct ingest *ingest, uint32_t serial)
{
    struct ingest_process *process = (void *)(uintptr_t)map_get(&ingest->processes, serial);
    if (process && process->streams)
        return false;
    map_remove(&ingest->processes, serial);
    ids_end_process(&ingest->ids, serial);
    if (process)
        free_process(process);
    return true;
}

/* What a stream lacks may lie behind another's stall. So a turn, which can be given up at no cost,
 * is given up before a parent's stack, and a name last of all. */
static bool yields_before(const struct stream *a, const struct stream *b)
{
    return a->stall != b->stall ? a->stall < b->stall : a->encoder.tick < b->encoder.tick;
}

bool ingest_end_pass(struct ingest *ingest, bool was_thorough)
{
    struct stream *first = NULL;
    for (struct stream *stream = ingest->streams; stream; stream = stream->next)
        if (stream->stall && (!first || yields_before(stream, first)))
            first = stream;
    /* Within a process, the sequence numbers know the order better than the clock does. */
    for (struct stream *stream = ingest->streams; first && stream; stream = stream->next)
        if (stream->stall == STEP_AWAITS_TURN && stream->process == first->process &&
            stream->stalled_order < first->stalled_order)
            first = stream;
    if (first && was_thorough && first->stalled_pass < ingest->passes && !ingest->has_unstalled)
        first->may_force = true;
    ingest->has_unstalled = false;
    ingest->passes++;
    return first != NULL;
}

void ingest_flush(struct ingest *ingest, bool all_stacks)
{
    for (struct stream *stream = ingest->streams; stream; stream = stream->next) {
        if (all_stacks && stream_stack(stream)->depth)
            encoder_touch(&stream->encoder);
        encoder_flush(&stream->encoder, true);
    }
}

void ingest_close(struct ingest *ingest)
{
    if (ingest->doubtful_moves)
        writer_note(ingest->group.writer,
                    "The program switches stacks in its own code, and some frame could have been a "
                    "large one on one stack or the first of a new one. Counts are exact; that "
                    "frame's caller is a guess.");
    if (ingest->surprises) {
        char *note = memory_format(
            "%" PRIu64 " exits did not match the stack: the program switched or unwound stacks in "
            "a way that ftrace cannot see. Counts are exact; callers and times near them are not.",
            ingest->surprises);
        writer_note(ingest->group.writer, note);
        free(note);
    }
    for (size_t i = 0; i < ingest->processes.capacity; i++)
        if (ingest->processes.entries[i].value)
            free_process((void *)(uintptr_t)ingest->processes.entries[i].value);
    map_free(&ingest->processes);
    ids_free(&ingest->ids);
    free(ingest->group.slow.limits_ns.items);
    free(ingest->key_uses.items);
    map_free(&ingest->key_use_numbers);
    key_table_free(&ingest->group.keys.table);
    fibers_forget_forks(ingest);
    free(ingest);
}
