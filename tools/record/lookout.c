#include "record/lookout.h"

#include <string.h>

#include "ingest/waiting.h"
#include "record/clocks.h"

enum {
    FIRST_LOOK_NS = MILLISECOND / 4,
    LOOKS_AS_IT_DOUBLES = 4, /* a silence, until they are this far apart: */
    RAREST_LOOK_NS = 1000 * MILLISECOND,
    LOOKS_IN_A_ROUND = 16, /* each takes some tens of microseconds */
    /* The time between rounds is this long for each, so that looking takes a few percent of it. */
    ROUND_NS_A_THREAD = 20000,
    ROUND_NS_A_LOOK = 500000,
    LIVELY_NS = 250 * MILLISECOND,
    SIGHTINGS_KEPT = 8,
    HOLDERS_FRAMES = 1024, /* the outermost that are compared, */
    HOLDERS_NAMES = 8,     /* and the innermost that are shown */
};

/* One call's waits for one thing. */
struct sighting {
    uint64_t call, ticks, last_tick;
    struct blockage blockage;
    char other_name[64];
    ARRAY(uint32_t) holders_stack; /* the functions that were open at every look */
};

static uint64_t ns_since(const struct lookout *lookout, uint64_t now, uint64_t tick)
{
    return now > tick ? writer_ticks_to_ns(lookout->writer, now - tick) : 0;
}

/* In our namespace; 0 if that is not known yet. */
static uint32_t our_tid(const struct watched *thread)
{
    return (uint32_t)(thread->owner & SLOT_UNSEEN ? thread->found : thread->owner);
}

bool lookout_is_due(const struct lookout *lookout, size_t thread_count)
{
    return thread_count && ns_since(lookout, writer_tick(lookout->writer), lookout->round_tick) >=
                               MAX(LOOKOUT_PERIOD_NS, thread_count * ROUND_NS_A_THREAD +
                                                          lookout->looks * ROUND_NS_A_LOOK);
}

bool lookout_expects_waits(const struct lookout *lookout)
{
    return ns_since(lookout, lookout->round_tick, lookout->lively_tick) < LIVELY_NS;
}

static bool is_same(const struct blockage *a, const struct blockage *b)
{
    return a->other == b->other && a->is_mutex == b->is_mutex && strcmp(a->call, b->call) == 0 &&
           strcmp(a->object, b->object) == 0;
}

/* A new one has no ticks, and may take the place of the one that was seen longest ago. */
static struct sighting *sighting_for(struct waiter *waiter, uint64_t call,
                                     const struct blockage *blockage)
{
    struct sighting *oldest = waiter->sightings.items;
    for (size_t i = 0; i < waiter->sightings.count; i++) {
        struct sighting *known = &waiter->sightings.items[i];
        if (known->call == call && is_same(&known->blockage, blockage))
            return known;
        oldest = known->last_tick < oldest->last_tick ? known : oldest;
    }
    if (waiter->sightings.count < SIGHTINGS_KEPT)
        oldest = ARRAY_ADD(waiter->sightings);
    else
        free(oldest->holders_stack.items);
    *oldest = (struct sighting){.call = call, .blockage = *blockage};
    return oldest;
}

/* The function that took a mutex is among those that stay open for as long as it is held. */
static void take_holders_stack(struct sighting *sighting, const struct stream *holder)
{
    size_t depth = MIN(stream_top(holder).depth, HOLDERS_FRAMES), same = 0;
    for (size_t i = 1; !sighting->ticks && i <= depth; i++)
        *ARRAY_ADD(sighting->holders_stack) = waiting_frame(holder, i).function;
    while (same < MIN(depth, sighting->holders_stack.count) &&
           sighting->holders_stack.items[same] == waiting_frame(holder, same + 1).function)
        same++;
    sighting->holders_stack.count = same;
}

static void describe(struct bytes *text, const struct sighting *sighting,
                     const struct writer *writer)
{
    const struct blockage *blockage = &sighting->blockage;
    bytes_print(text, "%s", blockage->call);
    if (*blockage->object)
        bytes_print(text, " (%s)", blockage->object);
    if (!blockage->other)
        return;
    bytes_print(text, " (%s thread %u%s%s", blockage->is_mutex ? "mutex held by" : "end of",
                blockage->other, *sighting->other_name ? " " : "", sighting->other_name);
    size_t count = sighting->holders_stack.count, first = count - MIN(count, HOLDERS_NAMES);
    for (size_t i = first; i < count; i++)
        bytes_print(
            text, "%s%.100s",
            i > first ? " > "
            : first   ? " in ... > "
                      : " in ",
            writer_functions(writer)->functions.items[sighting->holders_stack.items[i]].short_name);
    bytes_print(text, ")");
}

static void tell_stream(const struct lookout *lookout, const struct lookout_thread *thread,
                        const struct sighting *newest)
{
    const struct sighting *longest = newest;
    for (size_t i = 0; i < thread->waiter->sightings.count; i++) {
        const struct sighting *other = &thread->waiter->sightings.items[i];
        if (other->call == newest->call && other->ticks > longest->ticks)
            longest = other;
    }
    struct bytes text = {0};
    describe(&text, longest, lookout->writer);
    waiting_set(thread->stream, (const char *)text.items);
    free(text.items);
}

/* A mutex may be shared with another process. Returns the index, or `count`. */
static size_t find_other(const struct lookout *lookout, size_t count, const struct watched *waiter,
                         const struct blockage *blockage, struct lookout_thread *other)
{
    size_t index = 0;
    while (index < count &&
           !(lookout->find(lookout->context, index, other) &&
             (uint32_t)other->ids->owner == blockage->other &&
             other->ids->pid_namespace == waiter->pid_namespace &&
             (blockage->is_mutex || other->ids->owner >> 32 == waiter->owner >> 32)))
        index++;
    return index;
}

static void look(struct lookout *lookout, size_t count, size_t index,
                 const struct lookout_thread *thread, uint64_t ticks)
{
    uint32_t tid = our_tid(thread->ids);
    struct blockage blockage, again;
    if (!blockage_find(tid, &blockage))
        return;
    struct lookout_thread other;
    size_t at = blockage.other ? find_other(lookout, count, thread->ids, &blockage, &other) : count;
    bool is_traced = at < count && lookout->catch_up(lookout->context, at);
    if (!is_traced && blockage.other && !blockage_has_thread(tid, blockage.other))
        blockage.other = 0;
    /* The holder's stack must be of a time when it held the mutex, and the wait must be that of the
     * waiter's innermost call. */
    if ((is_traced && blockage.is_mutex &&
         !(blockage_find(tid, &again) && is_same(&blockage, &again))) ||
        !lookout->catch_up(lookout->context, index) ||
        stream_top(thread->stream).tick != thread->waiter->since_tick ||
        !stream_top(thread->stream).depth)
        return;
    uint64_t call = waiting_frame(thread->stream, stream_top(thread->stream).depth).call;
    struct sighting *sighting = sighting_for(thread->waiter, call, &blockage);
    if (is_traced)
        snprintf(sighting->other_name, sizeof sighting->other_name, "%s",
                 stream_top(other.stream).name);
    if (is_traced && blockage.is_mutex)
        take_holders_stack(sighting, other.stream);
    sighting->ticks += ticks;
    sighting->last_tick = lookout->round_tick;
    tell_stream(lookout, thread, sighting);
}

void lookout_round(struct lookout *lookout, size_t thread_count)
{
    uint64_t now = lookout->round_tick = writer_tick(lookout->writer);
    size_t first = lookout->next;
    lookout->looks = 0;
    for (size_t i = 0; i < thread_count; i++) {
        size_t index = (first + i) % thread_count;
        struct lookout_thread thread;
        if (!lookout->find(lookout->context, index, &thread))
            continue;
        struct waiter *waiter = thread.waiter;
        struct stream_top top = stream_top(thread.stream);
        if (top.tick != waiter->since_tick) {
            waiter->since_tick = waiter->looked_tick = top.tick;
            lookout->lively_tick = now;
        }
        uint64_t pause = ns_since(lookout, waiter->looked_tick, top.tick) / LOOKS_AS_IT_DOUBLES;
        if (!top.depth || !our_tid(thread.ids) || lookout->looks == LOOKS_IN_A_ROUND ||
            ns_since(lookout, now, waiter->looked_tick) <
                MIN(MAX(pause, FIRST_LOOK_NS), RAREST_LOOK_NS))
            continue;
        lookout->looks++;
        lookout->next = index + 1;
        look(lookout, thread_count, index, &thread, now - waiter->looked_tick);
        waiter->looked_tick = now;
    }
}

void lookout_forget(struct waiter *waiter)
{
    for (size_t i = 0; i < waiter->sightings.count; i++)
        free(waiter->sightings.items[i].holders_stack.items);
    free(waiter->sightings.items);
}
