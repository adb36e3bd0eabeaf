#include "analysis/untimed.h"

/* A function's timed calls say as much of where it is called from as samples of this much time. */
enum { TIMED_CALLS_WORTH_NS = 2000000 };

struct finder {
    const struct selection *selection;
    struct untimed untimed;
    uint64_t to_ns;
};

/* Whether the selectors choose among the function's calls by their stacks or lengths. */
static bool is_picked_over(const struct selection *selection, uint32_t function)
{
    return selection->min_duration_ns || selection->options.max_depth || selection->depth_under ||
           selection->where || (selection->under && !selection->under[function]);
}

static void add_span(void *context, const struct trace_count_span *given)
{
    struct finder *finder = context;
    const struct replay_options *options = &finder->selection->options;
    struct trace_count_span span = *given;
    uint32_t function = span.count.function;
    if (!options->threads[span.thread] || (options->functions && !options->functions[function]))
        return;
    uint64_t from_ns = MAX(span.start_ns, options->from_ns),
             to_ns = MIN(span.end_ns, finder->to_ns);
    bool is_cut = from_ns > span.start_ns || to_ns < span.end_ns;
    if (is_cut && from_ns >= to_ns)
        return;
    if (is_cut)
        span.count.calls = (uint64_t)((unsigned __int128)span.count.calls * (to_ns - from_ns) /
                                      (span.end_ns - span.start_ns));
    bool is_lost = is_picked_over(finder->selection, function);
    if (finder->untimed.calls) {
        finder->untimed.is_unknown[function] |= is_cut || is_lost;
        finder->untimed.calls[function] += is_lost ? 0 : span.count.calls;
    }
    if (!is_lost)
        *ARRAY_ADD(finder->untimed.rows) =
            (struct untimed_row){span.thread, function, span.count.calls};
}

/* A frame that is not seen changes the depth of timed calls, whether they are under it, and which
 * values they are under. */
static bool hides_selected_frames(const struct selection *selection)
{
    const struct trace *trace = selection->trace;
    const struct replay_options *options = &selection->options;
    bool has_depth = options->max_depth || selection->depth_under;
    for (size_t i = 0; i < trace->functions.count; i++) {
        const struct trace_function *function = &trace->functions.items[i];
        bool is_framed = !options->functions || options->functions[i];
        if ((((has_depth && is_framed) || selection->where) && function->may_hide_callers) ||
            (selection->under && selection->under[i] &&
             (function->may_hide_callers || function->kind == FUNCTION_SAMPLED)))
            return true;
    }
    return false;
}

struct untimed untimed_find(const struct selection *selection)
{
    struct trace *trace = selection->trace;
    const struct replay_options *options = &selection->options;
    struct finder finder = {selection, .to_ns = options->to_ns ? options->to_ns : UINT64_MAX};
    bool is_hidden = hides_selected_frames(selection), is_needed = is_hidden;
    for (size_t i = 0; i < trace->functions.count; i++)
        is_needed |= trace->functions.items[i].is_demoted;
    if (is_needed) {
        finder.untimed.calls = memory_new(trace->functions.count, sizeof(uint64_t));
        finder.untimed.is_unknown = memory_new(trace->functions.count, sizeof(bool));
    }
    for (uint32_t i = 0; i < trace->functions.count && is_hidden; i++)
        finder.untimed.is_unknown[i] = is_picked_over(selection, i);

    if (options->from_ns || options->to_ns) {
        trace_visit_counts(trace, options->from_ns, finder.to_ns, add_span, &finder);
        return finder.untimed;
    }
    for (uint32_t t = 0; t < trace->threads.count; t++)
        for (size_t i = 0; i < trace->threads.items[t].counts.count; i++)
            add_span(&finder, &(struct trace_count_span){
                                  .thread = t, .count = trace->threads.items[t].counts.items[i]});
    return finder.untimed;
}

void untimed_free(struct untimed *untimed)
{
    free(untimed->rows.items);
    free(untimed->calls);
    free(untimed->is_unknown);
}

/* How far one function's calls have been shared out. */
struct sharing {
    double timed_calls, weight, weight_passed;
    uint64_t given;
    size_t places_left;
};

static double weight_of(const struct untimed_place *place, const struct sharing *sharing)
{
    return (double)place->own_ns +
           TIMED_CALLS_WORTH_NS * (double)place->calls / MAX(sharing->timed_calls, 1);
}

void untimed_spread(const struct untimed *untimed, const struct trace *trace,
                    struct untimed_place *places, size_t count)
{
    struct sharing *sharings = memory_new(trace->functions.count, sizeof *sharings);
    for (size_t i = 0; i < count; i++) {
        sharings[places[i].function].timed_calls += (double)places[i].calls;
        sharings[places[i].function].places_left++;
    }
    for (size_t i = 0; i < count; i++)
        sharings[places[i].function].weight += weight_of(&places[i], &sharings[places[i].function]);
    for (size_t i = 0; i < count; i++) {
        struct sharing *sharing = &sharings[places[i].function];
        uint64_t all = untimed->calls[places[i].function], due = all;
        sharing->weight_passed += weight_of(&places[i], sharing);
        double part = (double)all * sharing->weight_passed / MAX(sharing->weight, 1) + 0.5;
        if (--sharing->places_left && part < (double)all)
            due = MAX((uint64_t)part, sharing->given);
        places[i].calls += due - sharing->given;
        sharing->given = due;
    }
    free(sharings);
}
