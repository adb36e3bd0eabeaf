#include "export/fit.h"

#include <inttypes.h>

#include "base/text.h"

enum { SLICES = 1 << 16, STEPS = 36 };

/* Counts pieces, because a viewer draws each as a call. */
struct census {
    enum time_kind time;
    uint64_t from_ns, slice_ns;
    uint64_t pieces;
    uint32_t depth;
    uint64_t steps[STEPS];    /* minimum durations to offer: 1, 2, 5, 10, 20... */
    uint64_t longer[STEPS];   /* pieces that reach this step and not the next */
    uint64_t started[SLICES]; /* pieces that start in each slice of time */
};

static void census_leave(void *context, struct call *call)
{
    struct census *census = context;
    census->pieces++;
    census->depth = MAX(census->depth, call->depth + 1);
    census->started[MIN((call->start_ns - census->from_ns) / census->slice_ns, SLICES - 1)]++;
    uint64_t ns = times_get(call->flags & CALL_WHOLE ? call->whole : call->inclusive, census->time);
    size_t step = 0;
    while (step + 1 < STEPS && census->steps[step + 1] <= ns)
        step++;
    census->longer[step] += ns > 0;
}

/* As an option's value, in the largest unit that is exact. */
static struct number_text duration_word(uint64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; ns && ns % 1000 == 0 && unit + 1 < COUNT_OF(units); unit++)
        ns /= 1000;
    struct number_text word;
    snprintf(word.text, sizeof word.text, "%" PRIu64 "%s", ns, units[unit]);
    return word;
}

static void warn_of_length(const struct census *census, const struct export_format *format,
                           const struct export_job *job)
{
    size_t step = STEPS - 1;
    for (uint64_t kept = census->longer[step];
         step && kept + census->longer[step - 1] <= format->max_calls;)
        kept += census->longer[--step];

    size_t first = 0;
    while (!census->started[first])
        first++;
    size_t end = first;
    for (uint64_t kept = 0; kept + census->started[end] <= format->max_calls;)
        kept += census->started[end++];
    uint64_t from = census->from_ns + first * census->slice_ns;
    uint64_t to = from + MAX((end - first) * census->slice_ns, 1);
    uint64_t round = 1;
    while (round * 1000 <= to - from)
        round *= 10;

    job->warn("%s calls are too many for %s, which opens about %s. Writing them all the same.\n"
              "To fit, add --min-duration %s, or a window such as --from %s --to %s.",
              text_count(census->pieces).text, format->viewer, text_count(format->max_calls).text,
              duration_word(census->steps[step]).text,
              duration_word(MAX(from - from % round, census->from_ns)).text,
              duration_word(to - to % round).text);
}

void fit_check(const struct export_format *format, const struct export_job *job)
{
    static const struct replay_consumer consumer = {.leave = census_leave};
    const struct selection *selection = job->selection;
    struct census *census = memory_new(1, sizeof *census);
    census->time = selection->time;
    census->from_ns = selection->options.from_ns;
    census->slice_ns = (selection_end_ns(selection) - census->from_ns) / SLICES + 1;
    for (size_t i = 0; i < STEPS; i++)
        census->steps[i] = i < 3 ? i * i + 1 : census->steps[i - 3] * 10;
    selection_replay(selection, &consumer, census);

    if (census->pieces > format->max_calls)
        warn_of_length(census, format, job);
    if (format->max_depth && census->depth > format->max_depth)
        job->warn("the stack is %s deep, and %s shows only %u levels.\nTo fit, add --depth %u.",
                  text_count(census->depth).text, format->viewer, format->max_depth,
                  format->max_depth);
    free(census);
}
