#include "ingest/state.h"

#include <string.h>

struct ingest_process *ingest_join_process(struct ingest *ingest, uint32_t serial)
{
    struct ingest_process *process = (void *)(uintptr_t)map_get(&ingest->processes, serial);
    if (!process) {
        process = memory_new(1, sizeof *process);
        process->serial = serial;
        map_put(&ingest->processes, serial, (uintptr_t)process);
    }
    process->streams++;
    return process;
}

static int compare_costs(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static void add_hook_cost(struct ingest *ingest, uint64_t cost)
{
    ingest->hook_costs[ingest->hook_cost_count++ % HOOK_COSTS_KEPT] = cost;
    size_t count = MIN(ingest->hook_cost_count, HOOK_COSTS_KEPT);
    uint64_t sorted[HOOK_COSTS_KEPT];
    memcpy(sorted, ingest->hook_costs, sizeof sorted);
    qsort(sorted, count, sizeof *sorted, compare_costs);
    ingest->group.hook_cost = sorted[(count - 1) / 2];
}

void stream_share_news(struct stream *stream)
{
    if (stream->ingest->is_apart || !stream->process)
        return;
    stream->process->last_tick = MAX(stream->process->last_tick, stream->encoder.tick);
    if (stream->hook_cost)
        add_hook_cost(stream->ingest, stream->hook_cost);
    stream->hook_cost = 0;
}

enum step stream_find_function(const struct stream *stream, uint64_t id, uint32_t *function)
{
    if (ids_find(&stream->ingest->ids, stream->process->serial, id, function))
        return STEP_DONE;
    return stream->may_force ? STEP_NONSENSE : STEP_AWAITS_NAME;
}

bool stream_note_step(struct stream *stream, enum step step)
{
    struct ingest *ingest = stream->ingest;
    if (ingest->is_apart)
        return step == STEP_DONE || step == STEP_NONSENSE;
    if (step != STEP_DONE && step != STEP_NONSENSE) {
        if (!stream->stall)
            stream->stalled_pass = ingest->passes;
        stream->stall = step;
        return false;
    }
    ingest->has_unstalled |= stream->stall != STEP_DONE;
    stream->stall = STEP_DONE;
    stream->may_force = false;
    return true;
}

struct ingest_event stream_event(struct stream *stream)
{
    const struct thread_identity *identity = &stream->encoder.identity;
    return (struct ingest_event){
        .owner = stream->owner,
        .thread = {(uint32_t)identity->process, (uint32_t)identity->pid, (uint32_t)identity->tid},
        .tick = stream->encoder.tick,
        .stream = stream,
    };
}
