#include "analysis/merge.h"

#include <string.h>

/* Which time is wanted depends on whether any file has samples, so both are kept. */
enum { EXCLUSIVE_WALL, EXCLUSIVE_CPU, INCLUSIVE_WALL, INCLUSIVE_CPU, CALLS, FIGURES };

struct merge_function {
    struct profile_row row;
    uint32_t files; /* in which it has a row */
    bool has_untimed_calls;
    uint32_t greatest_file[FIGURES];
    uint64_t least[FIGURES], greatest[FIGURES];
};

static uint64_t figure_of(const struct profile_row *row, unsigned figure)
{
    return (uint64_t[FIGURES]){row->exclusive.wall, row->exclusive.cpu, row->inclusive.wall,
                               row->inclusive.cpu, row->calls}[figure];
}

static void add_row(struct merge_function *function, struct profile_row *row, uint32_t file)
{
    for (unsigned i = 0; i < FIGURES; i++) {
        uint64_t value = figure_of(row, i);
        function->least[i] = function->files ? MIN(function->least[i], value) : value;
        if (value > function->greatest[i]) {
            function->greatest[i] = value;
            function->greatest_file[i] = file;
        }
    }
    function->files++;
    function->row.is_estimated |= row->is_estimated;
    function->row.has_unknown_calls |= row->has_unknown_calls;
    profile_merge_row(&function->row, row);
}

/* The standard reserves these prefixes. In Fortran's binding they are in lower case, and a name
 * ends with an underscore. */
static bool is_mpi(const char *name)
{
    return strncmp(name + (*name == 'P'), "MPI_", 4) == 0 ||
           (strncmp(name + (*name == 'p'), "mpi_", 4) == 0 && name[strlen(name) - 1] == '_');
}

static struct times time_in_mpi(const struct selection *selection)
{
    const struct trace *trace = selection->trace;
    bool *under = memory_new(trace->functions.count, sizeof *under), has_any = false;
    for (size_t i = 0; i < trace->functions.count; i++)
        has_any |= under[i] = is_mpi(trace->functions.items[i].name);
    struct profile profile = {0};
    if (has_any && !selection_picks_calls(selection) && !trace->counts_only) {
        struct selection within = *selection;
        within.under = under;
        profile = profile_build(&within, GROUP_NONE);
    }
    struct times time = profile.total;
    profile_free(&profile);
    free(under);
    return time;
}

void merge_add(struct merge *merge, const struct selection *selection, struct profile *profile)
{
    const struct trace *trace = selection->trace;
    uint32_t file = (uint32_t)merge->files.count;
    *ARRAY_ADD(merge->files) =
        (struct merge_file){profile->calls, profile->has_unknown_calls, profile->total,
                            profile->rows.count ? time_in_mpi(selection) : (struct times){0}};
    merge->sum.calls += profile->calls;
    merge->sum.has_unknown_calls |= profile->has_unknown_calls;
    times_add(&merge->sum.total, profile->total);

    uint32_t *indexes = trace_outline_add(merge->outline, trace);
    for (size_t i = 0; i < profile->rows.count; i++) {
        struct profile_row *row = &profile->rows.items[i];
        uint32_t index = indexes[row->function];
        merge->functions.count = MAX(merge->functions.count, index + 1);
        struct merge_function *function = ARRAY_RESERVE(merge->functions, index + 1) + index;
        function->row.function = index;
        function->has_untimed_calls |=
            trace->functions.items[row->function].is_demoted && !row->durations.count;
        add_row(function, row, file);
    }
    free(indexes);
    profile_free(profile);
}

struct profile merge_end(struct merge *merge, enum time_kind call_time)
{
    trace_outline_end(merge->outline);
    for (size_t i = 0; i < merge->functions.count; i++) {
        struct merge_function *function = &merge->functions.items[i];
        if (function->has_untimed_calls)
            profile_drop_durations(&function->row, call_time);
        if (function->files)
            *ARRAY_ADD(merge->sum.rows) = function->row;
    }
    return merge->sum;
}

struct spread merge_spread(const struct merge *merge, const struct profile_row *row,
                           enum measure measure, enum time_kind time)
{
    const struct merge_function *function = &merge->functions.items[row->function];
    unsigned figure = measure == MEASURE_CALLS ? CALLS : 2 * measure + (time == TIME_CPU);
    return (struct spread){function->files < merge->files.count ? 0 : function->least[figure],
                           function->greatest[figure],
                           (double)figure_of(row, figure) / (double)merge->files.count,
                           function->greatest_file[figure]};
}

/* Either term alone can be blind: a rank may wait asleep, and lag asleep, unseen by samples. */
static double lag_of(const struct merge_file *file, enum time_kind time)
{
    return (double)times_get(file->total, time) - 2 * (double)times_get(file->in_mpi, time);
}

struct laggard merge_laggard(const struct merge *merge, const struct profile *profile,
                             enum time_kind time)
{
    struct laggard laggard = {0};
    const struct merge_file *files = merge->files.items;
    for (uint32_t i = 0; i < merge->files.count && merge->files.count > 1; i++) {
        if (times_get(files[i].in_mpi, time))
            laggard.basis = LAG_OUTSIDE_MPI;
        if (lag_of(&files[i], time) > lag_of(&files[laggard.file], time))
            laggard.file = i;
    }
    if (laggard.basis)
        return laggard;
    /* If one of N ranks works longer, its excess is N - 1 times that of the others' waits. */
    enum measure measure = merge->outline->counts_only ? MEASURE_CALLS : MEASURE_EXCLUSIVE;
    double most = 0;
    for (size_t i = 0; i < profile->rows.count; i++) {
        struct spread spread = merge_spread(merge, &profile->rows.items[i], measure, time);
        if ((double)spread.greatest - spread.mean > most) {
            most = (double)spread.greatest - spread.mean;
            laggard =
                (struct laggard){LAG_IN_FUNCTION, spread.file, &profile->rows.items[i], measure};
        }
    }
    return laggard;
}

void merge_free(struct merge *merge)
{
    free(merge->files.items);
    free(merge->functions.items);
}
