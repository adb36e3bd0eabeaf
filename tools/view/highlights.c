#include "view/highlights.h"

enum { PER_FUNCTION = 5, IN_ALL = 20000 };

/* By kind of time: the slowest first and, among equals, the lowest id. */
struct podium {
    struct highlight calls[2][PER_FUNCTION];
    uint32_t counts[2];
};

static int compare_in(const struct highlight *a, const struct highlight *b, enum time_kind time)
{
    int order = larger_first(times_get(a->duration, time), times_get(b->duration, time));
    return order ? order : larger_first(b->id, a->id);
}

static void place(struct contender *contender, enum time_kind time, const struct highlight *call)
{
    if (!contender->podium)
        contender->podium = memory_new(1, sizeof *contender->podium);
    struct highlight *calls = contender->podium->calls[time];
    uint32_t *count = &contender->podium->counts[time], at = *count;
    for (; at && compare_in(call, &calls[at - 1], time) < 0; at--)
        if (at < PER_FUNCTION)
            calls[at] = calls[at - 1];
    if (at < PER_FUNCTION)
        calls[at] = *call;
    *count = MIN(*count + 1, PER_FUNCTION);
    if (*count == PER_FUNCTION)
        *(time == TIME_CPU ? &contender->to_beat.cpu : &contender->to_beat.wall) =
            times_get(calls[PER_FUNCTION - 1].duration, time) + 1;
}

struct contest contest_begin(size_t functions)
{
    return (struct contest){memory_new(functions, sizeof(struct contender)), functions};
}

void contest_place(struct contest *contest, const struct call *call)
{
    struct highlight highlight = {call->id,     call->function,       call->thread,
                                  call->depth,  call->whole_start_ns, call->start_ns,
                                  call->end_ns, call->whole};
    place(&contest->by_function[call->function], TIME_WALL, &highlight);
    place(&contest->by_function[call->function], TIME_CPU, &highlight);
}

void contest_merge(struct contest *into, struct contest *from)
{
    for (size_t function = 0; function < from->functions; function++) {
        const struct podium *podium = from->by_function[function].podium;
        for (int time = TIME_WALL; podium && time <= TIME_CPU; time++)
            for (uint32_t i = 0; i < podium->counts[time]; i++)
                place(&into->by_function[function], time, &podium->calls[time][i]);
    }
    contest_free(from);
}

static void add_podium(struct highlights *highlights, const struct podium *podium)
{
    for (uint32_t i = 0; i < podium->counts[TIME_WALL]; i++) {
        *ARRAY_ADD(*highlights) = podium->calls[TIME_WALL][i];
        bool repeat = false;
        for (uint32_t k = 0; k < podium->counts[TIME_WALL]; k++)
            repeat |= podium->calls[TIME_CPU][i].id == podium->calls[TIME_WALL][k].id;
        if (!repeat)
            *ARRAY_ADD(*highlights) = podium->calls[TIME_CPU][i];
    }
}

static int compare_durations(const void *left, const void *right)
{
    return compare_in(left, right, TIME_WALL);
}

struct highlights contest_winners(const struct contest *contest)
{
    struct highlights highlights = {0};
    ARRAY_RESERVE(highlights, 1);
    for (size_t i = 0; i < contest->functions; i++)
        if (contest->by_function[i].podium)
            add_podium(&highlights, contest->by_function[i].podium);
    qsort(highlights.items, highlights.count, sizeof *highlights.items, compare_durations);
    highlights.count = MIN(highlights.count, IN_ALL);
    return highlights;
}

void contest_free(struct contest *contest)
{
    for (size_t i = 0; i < contest->functions; i++)
        free(contest->by_function[i].podium);
    free(contest->by_function);
}
