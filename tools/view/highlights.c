#include "view/highlights.h"

enum { PER_FUNCTION = 5, IN_ALL = 20000 };

/* By kind of time: the slowest first. */
struct podium {
    struct highlight calls[2][PER_FUNCTION];
    uint32_t count;
};

struct contender {
    struct times to_beat; /* one more than the last place, once all places are taken */
    struct podium *podium;
};

static void place(struct podium *podium, enum time_kind time, const struct highlight *call)
{
    struct highlight *calls = podium->calls[time];
    uint32_t at = podium->count;
    for (; at && times_get(calls[at - 1].duration, time) < times_get(call->duration, time); at--)
        if (at < PER_FUNCTION)
            calls[at] = calls[at - 1];
    if (at < PER_FUNCTION)
        calls[at] = *call;
}

static void highlights_leave(void *context, struct call *call)
{
    struct contender *contender = (struct contender *)context + call->function;
    if (!(call->flags & CALL_WHOLE) ||
        (call->whole.wall < contender->to_beat.wall && call->whole.cpu < contender->to_beat.cpu))
        return;
    if (!contender->podium)
        contender->podium = memory_new(1, sizeof *contender->podium);
    struct podium *podium = contender->podium;
    struct highlight highlight = {call->id,    call->function,       call->thread,
                                  call->depth, call->whole_start_ns, call->end_ns,
                                  call->whole};
    place(podium, TIME_WALL, &highlight);
    place(podium, TIME_CPU, &highlight);
    podium->count = MIN(podium->count + 1, PER_FUNCTION);
    if (podium->count == PER_FUNCTION)
        contender->to_beat =
            (struct times){podium->calls[TIME_WALL][PER_FUNCTION - 1].duration.wall + 1,
                           podium->calls[TIME_CPU][PER_FUNCTION - 1].duration.cpu + 1};
}

static void add_podium(struct highlights *highlights, const struct podium *podium)
{
    for (uint32_t i = 0; i < podium->count; i++) {
        *ARRAY_ADD(*highlights) = podium->calls[TIME_WALL][i];
        bool repeat = false;
        for (uint32_t k = 0; k < podium->count; k++)
            repeat |= podium->calls[TIME_CPU][i].id == podium->calls[TIME_WALL][k].id;
        if (!repeat)
            *ARRAY_ADD(*highlights) = podium->calls[TIME_CPU][i];
    }
}

static int compare_durations(const void *left, const void *right)
{
    const struct highlight *a = left, *b = right;
    int order = larger_first(a->duration.wall, b->duration.wall);
    return order ? order : larger_first(b->id, a->id);
}

struct highlights highlights_find(const struct selection *selection)
{
    static const struct replay_consumer consumer = {.leave = highlights_leave};
    size_t count = selection->trace->functions.count;
    struct contender *contenders = memory_new(count, sizeof *contenders);
    selection_replay(selection, &consumer, contenders);

    struct highlights highlights = {0};
    ARRAY_RESERVE(highlights, 1);
    for (size_t i = 0; i < count; i++) {
        if (contenders[i].podium)
            add_podium(&highlights, contenders[i].podium);
        free(contenders[i].podium);
    }
    free(contenders);
    qsort(highlights.items, highlights.count, sizeof *highlights.items, compare_durations);
    highlights.count = MIN(highlights.count, IN_ALL);
    return highlights;
}
