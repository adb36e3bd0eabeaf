#include "callers.h"

#include "loss.h"
#include "os.h"

struct callers callers;

static struct edge_slot *slot_at(uint32_t place)
{
    uint32_t slot = callers.table->order[place];
    return slot ? &callers.table->slots[slot - 1] : NULL;
}

static uint32_t places(void)
{
    uint32_t count = callers.table ? callers.table->count : 0;
    return count < CALLERS_EDGES ? count : CALLERS_EDGES;
}

static void take_latest(void)
{
    for (uint32_t i = 0, count = places(); i < count; i++) {
        struct edge_slot *slot = slot_at(i);
        if (slot)
            slot->latest = slot->calls;
    }
}

void callers_begin(uint32_t period)
{
    if (!callers.table)
        PUBLISH(callers.table, os_allocate(sizeof *callers.table));
    callers.loss = callers.table ? CALLERS_KNOWN : CALLERS_FULL;
    for (uint32_t i = 0, count = places(); i < count; i++) {
        struct edge_slot *slot = slot_at(i);
        if (slot)
            slot->at_begin = slot->latest = slot->calls;
    }
    PUBLISH(callers.period, callers.table ? period : 0);
}

void callers_end(void)
{
    if (callers.period) {
        PUBLISH(callers.period, 0);
        take_latest();
    }
}

void callers_prepare(struct thread *thread)
{
    struct tally *tally = thread->tallies[FOR_PROGRAM];
    if (!tally->caller_frames)
        PUBLISH(tally->caller_frames, os_allocate(CALLERS_DEPTH * sizeof *tally->caller_frames));
    if (!tally->caller_frames)
        loss_add(LOSS_MEMORY);
    thread->caller_frames = tally->caller_frames;
}

void callers_each(void (*visit)(uint32_t caller, uint32_t callee, uint64_t calls, void *context),
                  void *context)
{
    if (callers.period)
        take_latest();
    for (uint32_t i = 0, count = places(); i < count; i++) {
        const struct edge_slot *slot = slot_at(i);
        if (slot && slot->latest > slot->at_begin)
            visit(slot->key >> 32, (uint32_t)slot->key, slot->latest - slot->at_begin, context);
    }
}
