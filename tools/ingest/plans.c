#include "ingest/plans.h"

#include <string.h>

#include "ingest/fibers.h"

bool plans_take_list(struct stream *stream, struct scanner *scanner)
{
    struct demotions *demotions = &stream->process->demotions;
    struct blob_demoted head;
    const uint8_t *bytes = scan_bytes(scanner, sizeof head);
    if (!bytes)
        return false;
    memcpy(&head, bytes, sizeof head);
    if (head.revision <= head.previous || head.previous < demotions->revision ||
        map_get(&demotions->waiting_lists, head.previous))
        return false;
    struct demoted_list *list = memory_new(1, sizeof *list);
    list->revision = head.revision;
    list->count = (size_t)(scanner->end - scanner->at) / sizeof *list->entries;
    list->entries = memory_new(list->count + 1, sizeof *list->entries);
    memcpy(list->entries, scanner->at, list->count * sizeof *list->entries);
    map_put(&demotions->waiting_lists, head.previous, (uintptr_t)list);
    return true;
}

static void take_in(struct stream *stream, const struct demoted_list *list)
{
    struct ingest_process *process = stream->process;
    struct demotions *demotions = &process->demotions;
    for (size_t i = 0; i < list->count; i++) {
        uint32_t function = 0;
        stream_find_function(stream, list->entries[i] & ~DEMOTED_CALLS_NOTHING, &function);
        if (demotions_add(demotions, function, list->revision))
            encoder_policy(&stream->encoder, function, ENCODER_COUNTED,
                           !(list->entries[i] & DEMOTED_CALLS_NOTHING));
    }
    demotions->revision = list->revision;
    size_t kept = 0;
    for (size_t i = 0; i < demotions->current.count; i++) {
        uint32_t function = demotions->current.items[i];
        if (demotions_hold(demotions, function, list->revision, list->revision))
            demotions->current.items[kept++] = function;
        else
            encoder_policy(&stream->encoder, function, ENCODER_TIMED, false);
    }
    demotions->current.count = kept;
    if (process->symbols.count)
        memset(process->symbols.items, 0, process->symbols.count * sizeof *process->symbols.items);
}

/* Takes in the lists up to that revision, which other threads may have logged. */
static enum step learn(struct stream *stream, uint32_t revision)
{
    struct demotions *demotions = &stream->process->demotions;
    while (demotions->revision < revision) {
        uint32_t previous = demotions->revision, function;
        struct demoted_list *list = (void *)(uintptr_t)map_get(&demotions->waiting_lists, previous);
        if (!list)
            return stream->may_force ? STEP_NONSENSE : STEP_AWAITS_NAME;
        for (size_t i = 0; i < list->count; i++) {
            enum step step =
                stream_find_function(stream, list->entries[i] & ~DEMOTED_CALLS_NOTHING, &function);
            if (step != STEP_DONE)
                return step;
        }
        take_in(stream, list);
        map_remove(&demotions->waiting_lists, previous);
        free(list->entries);
        free(list);
    }
    return STEP_DONE;
}

static void move_to(struct stream *stream, uint32_t revision)
{
    if (revision > stream->revision) {
        fibers_close_demoted(stream, stream->revision + 1, revision);
        stream->revision = revision;
    }
}

enum step plans_follow(struct stream *stream, uint64_t value)
{
    if (value >> 2 > UINT32_MAX || (value & 3) > POLICY_TIME)
        return STEP_NONSENSE;
    enum step step = learn(stream, (uint32_t)(value >> 2));
    if (step == STEP_DONE)
        move_to(stream, (uint32_t)(value >> 2));
    return step;
}

void plans_leave(struct stream *stream)
{
    if (stream->process)
        move_to(stream, stream->process->demotions.revision);
}
