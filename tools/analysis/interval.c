/* A slice holds each event once, but a thread's part of it begins at its last event, however long
 * ago. So calls come from all of the slice, and times from a window on the interval alone. */
#include "analysis/interval.h"

bool interval_open(struct interval *interval, const char *path, uint64_t from_ns, uint64_t to_ns,
                   const struct interval *earlier, struct error *error)
{
    struct trace *trace = trace_open(&path, 1, error);
    if (trace)
        *interval = (struct interval){trace, from_ns, to_ns,
                                      replay_carry_next(earlier ? earlier->carry : NULL)};
    return trace != NULL;
}

static struct selection select_all(const struct interval *interval, enum frame_kinds frames)
{
    struct selection selection;
    struct error error;
    struct selectors selectors = {.frames = frames, .time = TIME_NOT_GIVEN};
    if (!selection_init(&selection, interval->trace, &selectors, SELECT_ROWS, &error)) {
        selectors.frames = FRAMES_BOTH;
        selection_init(&selection, interval->trace, &selectors, SELECT_ROWS, &error);
    }
    selection.time = TIME_CPU;
    selection.options.from_ns = 0;
    selection.options.carry = interval->carry;
    return selection;
}

static uint64_t row_key(const struct profile *profile, size_t index)
{
    if (index == profile->rows.count)
        return UINT64_MAX;
    return (uint64_t)profile->rows.items[index].group << 32 | profile->rows.items[index].function;
}

/* Takes the histogram from `calls`. A ring never forgets that a function was demoted, so what is
 * estimated is judged by this interval alone. */
static struct profile_row join_row(const struct trace *trace, struct profile_row *calls,
                                   const struct profile_row *times)
{
    struct profile_row row = *calls;
    calls->durations = (struct histogram){0};
    row.flags_seen |= times->flags_seen;
    row.is_estimated |= times->is_estimated;
    if (trace->functions.items[row.function].is_demoted)
        row.is_estimated = row.flags_seen & CALL_ESTIMATED || (row.calls && !row.durations.count);
    row.inclusive = times->inclusive;
    row.exclusive = times->exclusive;
    if (!row.durations.count) {
        bool has_mean = row.is_estimated && row.calls && !(row.flags_seen & CALL_RECURSIVE);
        row.durations_sum = has_mean ? (row.inclusive.cpu + row.calls / 2) / row.calls : 0;
    }
    return row;
}

static struct profile join(const struct selection *selection, struct profile *calls,
                           const struct profile *times)
{
    struct profile profile = {.total = times->total};
    for (size_t c = 0, t = 0; c < calls->rows.count || t < times->rows.count;) {
        uint64_t key = MIN(row_key(calls, c), row_key(times, t));
        struct profile_row none = {.function = (uint32_t)key, .group = (uint32_t)(key >> 32)};
        struct profile_row *of_calls = row_key(calls, c) == key ? &calls->rows.items[c++] : &none;
        const struct profile_row *of_times =
            row_key(times, t) == key ? &times->rows.items[t++] : &none;
        if (!selection->shown[none.function] ||
            !(of_calls->calls || of_calls->durations.count || of_times->inclusive.cpu))
            continue;
        profile.calls += of_calls->calls;
        *ARRAY_ADD(profile.rows) = join_row(selection->trace, of_calls, of_times);
    }
    return profile;
}

static struct edges measure_edges(const struct selection *all, const struct selection *window)
{
    struct edges edges = edges_build(all), times = edges_build(window);
    size_t kept = 0;
    for (size_t i = 0; i < edges.count; i++) {
        struct edge edge = edges.items[i];
        const struct edge *timed = edges_find(&times, edge.caller, edge.callee);
        edge.inclusive = timed ? timed->inclusive : (struct times){0};
        edge.outermost = timed ? timed->outermost : (struct times){0};
        if (edge.calls || edge.inclusive.cpu)
            edges.items[kept++] = edge;
    }
    edges.count = kept;
    free(times.items);
    return edges;
}

struct interval_figures interval_measure(const struct interval *interval,
                                         struct interval_query query)
{
    /* First, and with every frame, since this replay decides what the next interval is given. */
    struct selection events = select_all(interval, FRAMES_BOTH);
    events.options.timed_only = true;
    struct profile calls = profile_build(&events, query.grouping);
    selection_free(&events);

    struct interval_figures figures = {.selection = select_all(interval, query.frames)};
    struct selection window = figures.selection;
    window.options.from_ns = interval->from_ns;
    struct profile times = profile_build(&window, query.grouping);
    figures.profile = join(&window, &calls, &times);
    if (query.wants_edges)
        figures.edges = measure_edges(&figures.selection, &window);
    profile_free(&calls);
    profile_free(&times);
    return figures;
}

double interval_rate(const struct interval *interval, uint64_t calls)
{
    return (double)calls * 1e9 / (double)MAX(interval->to_ns - interval->from_ns, 1);
}

void interval_figures_free(struct interval_figures *figures)
{
    selection_free(&figures->selection);
    profile_free(&figures->profile);
    free(figures->edges.items);
    *figures = (struct interval_figures){0};
}

void interval_close(struct interval *interval)
{
    trace_close(interval->trace);
    replay_carry_free(interval->carry);
}
