#include "analysis/tracks.h"

#include <math.h>
#include <string.h>

#include "analysis/value_text.h"
#include "base/map.h"

/* `order` is that of the file, which has each thread's readings as they came. */
struct reading {
    struct counter_point point;
    uint64_t order;
};

struct draft {
    struct counter_track track;
    struct reading before; /* the last before the window; its order is 0 if there is none */
    ARRAY(struct reading) readings;
    struct map cells; /* by number: where its lowest, highest and last are in `readings`, + 1 */
};

struct finder {
    const struct trace *trace;
    uint64_t from_ns, to_ns, cell_ns; /* cell_ns is 0 to keep all */
    uint64_t *ends_ns;                /* by process; 0 if it is not selected */
    uint64_t order;
    ARRAY(struct draft) drafts;
    struct map by_name;
};

static struct draft *draft_for(struct finder *finder, const struct counter_reading *given)
{
    const struct trace_key *key = &finder->trace->keys.items[given->value.key];
    uint64_t name = (uint64_t)given->process << 32 | key->slot;
    if (!map_get(&finder->by_name, name)) {
        *ARRAY_ADD(finder->drafts) =
            (struct draft){.track = {.name = key->name, .process = given->process}};
        map_put(&finder->by_name, name, finder->drafts.count);
    }
    return &finder->drafts.items[map_get(&finder->by_name, name) - 1];
}

static void add_to_cell(struct draft *draft, uint64_t cell, struct reading reading)
{
    uint64_t place = map_get(&draft->cells, cell);
    if (!place) {
        map_put(&draft->cells, cell, draft->readings.count + 1);
        for (int i = 0; i < 3; i++)
            *ARRAY_ADD(draft->readings) = reading;
        return;
    }
    struct reading *kept = &draft->readings.items[place - 1];
    if (reading.point.value < kept[0].point.value)
        kept[0] = reading;
    if (reading.point.value > kept[1].point.value)
        kept[1] = reading;
    if (reading.point.ns >= kept[2].point.ns)
        kept[2] = reading;
}

static void add_reading(void *context, const struct counter_reading *given)
{
    struct finder *finder = context;
    long double number;
    value_number(finder->trace, &given->value, &number);
    struct reading reading = {{given->ns, (double)number}, ++finder->order};
    if (!finder->ends_ns[given->process] || given->ns > finder->to_ns ||
        !isfinite(reading.point.value))
        return;
    struct draft *draft = draft_for(finder, given);
    if (given->ns < finder->from_ns) {
        if (given->ns >= draft->before.point.ns)
            draft->before = reading;
        return;
    }
    draft->track.readings++;
    if (finder->cell_ns)
        add_to_cell(draft, (given->ns - finder->from_ns) / finder->cell_ns, reading);
    else
        *ARRAY_ADD(draft->readings) = reading;
}

static int compare_readings(const void *left, const void *right)
{
    const struct reading *a = left, *b = right;
    return a->point.ns != b->point.ns ? larger_first(b->point.ns, a->point.ns)
                                      : larger_first(b->order, a->order);
}

static struct counter_track finish(const struct finder *finder, struct draft *draft)
{
    struct counter_track track = draft->track;
    track.end_ns = MIN(finder->ends_ns[track.process], finder->to_ns);
    if (draft->before.order && track.end_ns > finder->from_ns)
        *ARRAY_ADD(track.points) =
            (struct counter_point){finder->from_ns, draft->before.point.value};
    struct reading *readings = ARRAY_RESERVE(draft->readings, 1);
    qsort(readings, draft->readings.count, sizeof *readings, compare_readings);
    for (size_t i = 0; i < draft->readings.count; i++) {
        if (!i || readings[i].order != readings[i - 1].order)
            *ARRAY_ADD(track.points) = readings[i].point;
        track.end_ns = MAX(track.end_ns, readings[i].point.ns);
    }
    free(readings);
    map_free(&draft->cells);
    return track;
}

static int compare_tracks(const void *left, const void *right)
{
    const struct counter_track *a = left, *b = right;
    return a->process != b->process ? larger_first(b->process, a->process)
                                    : strcmp(a->name, b->name);
}

counter_tracks tracks_find(const struct selection *selection, size_t cells)
{
    struct trace *trace = selection->trace;
    counter_tracks tracks = {0};
    if (!trace->has_counters)
        return tracks;
    struct finder finder = {trace, selection->options.from_ns, selection_end_ns(selection),
                            .ends_ns = memory_new(trace->processes.count, sizeof(uint64_t))};
    finder.cell_ns = cells ? (MAX(finder.to_ns, finder.from_ns) - finder.from_ns) / cells + 1 : 0;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        if (selection->options.threads[i])
            finder.ends_ns[thread->process] = MAX(finder.ends_ns[thread->process], thread->end_ns);
    }
    value_visit_counters(trace, add_reading, &finder);
    for (size_t i = 0; i < finder.drafts.count; i++) {
        struct counter_track track = finish(&finder, &finder.drafts.items[i]);
        if (track.points.count)
            *ARRAY_ADD(tracks) = track;
    }
    if (tracks.count)
        qsort(tracks.items, tracks.count, sizeof *tracks.items, compare_tracks);
    free(finder.ends_ns);
    free(finder.drafts.items);
    map_free(&finder.by_name);
    return tracks;
}

void tracks_free(counter_tracks tracks)
{
    for (size_t i = 0; i < tracks.count; i++)
        free(tracks.items[i].points.items);
    free(tracks.items);
}
