#include "cli/report_ranks.h"

#include "base/map.h"
#include "base/text.h"
#include "present/json.h"
#include "present/message.h"

enum { LEAST, MEAN, GREATEST, RANK, FIGURES };

bool report_ranks_are_known(const struct trace *trace)
{
    for (size_t i = 0; i < trace->files.count; i++)
        if (!trace->files.items[i].rank.count)
            return false;
    return true;
}

static uint32_t rank_of(struct report_ranks ranks, uint32_t file)
{
    struct trace_rank rank = ranks.selection->trace->files.items[file].rank;
    return rank.count ? rank.number : file;
}

static void warn_unless_one_job(const struct trace *trace)
{
    const struct trace_file *files = trace->files.items;
    struct map seen = {0}; /* by rank: 1 + its file */
    const struct trace_file *clash = NULL;
    size_t i = 0;
    for (; i < trace->files.count && !clash; i++) {
        uint64_t other = files[i].rank.count ? map_get(&seen, files[i].rank.number) : 0;
        clash = other ? &files[other - 1] : files[i].rank.count != files->rank.count ? files : NULL;
        map_put(&seen, files[i].rank.number, i + 1);
    }
    uint32_t missing = 0;
    while (map_get(&seen, missing))
        missing++;
    if (clash)
        say("%s and %s are from different jobs. Name the files of one.", clash->path,
            files[i - 1].path);
    else if (trace->files.count < files->rank.count)
        say("the figures are of %s of the job's %s ranks. The first that has no file is %u.",
            text_count(trace->files.count).text, text_count(files->rank.count).text, missing);
    map_free(&seen);
}

static void describe_mpi_lag(struct report_ranks ranks, uint32_t file)
{
    const struct merge *merge = ranks.merge;
    enum time_kind time = ranks.selection->time;
    double in_mpi = 0, count = (double)merge->files.count;
    for (size_t i = 0; i < merge->files.count; i++)
        in_mpi += (double)times_get(merge->files.items[i].in_mpi, time);
    struct times outside = merge->files.items[file].total, within = merge->files.items[file].in_mpi;
    times_subtract(&outside, within);
    output_line(
        STYLE_BOLD, "Rank %u of %s lags: %s outside MPI and %s in it, against means of %s and %s.",
        rank_of(ranks, file), text_count(merge->files.count).text,
        text_duration((double)times_get(outside, time)).text,
        text_duration((double)times_get(within, time)).text,
        text_duration(MAX((double)times_get(ranks.profile->total, time) - in_mpi, 0) / count).text,
        text_duration(in_mpi / count).text);
}

static struct number_text amount(enum measure measure, double value)
{
    return measure == MEASURE_CALLS ? text_count((uint64_t)(value + 0.5)) : text_duration(value);
}

static const char *name_of(struct report_ranks ranks, const struct profile_row *row)
{
    return ranks.selection->trace->functions.items[row->function].name;
}

static void describe_function_lag(struct report_ranks ranks, struct laggard laggard)
{
    struct spread spread =
        merge_spread(ranks.merge, laggard.row, laggard.measure, ranks.selection->time);
    char *name = output_name(name_of(ranks, laggard.row));
    output_line(STYLE_BOLD, "Rank %u of %s lags: %s %s %s, against a mean of %s.",
                rank_of(ranks, laggard.file), text_count(ranks.merge->files.count).text,
                amount(laggard.measure, (double)spread.greatest).text,
                laggard.measure == MEASURE_CALLS ? "calls of" : "in", name,
                amount(laggard.measure, spread.mean).text);
    free(name);
}

void report_ranks_summary(struct report_ranks ranks)
{
    warn_unless_one_job(ranks.selection->trace);
    struct laggard laggard = merge_laggard(ranks.merge, ranks.profile, ranks.selection->time);
    if (output_format == FORMAT_JSON) {
        json_key("lagging_rank");
        cell_write(cell_if(laggard.basis, cell_id(rank_of(ranks, laggard.file))), true);
        json_key("lagging_function");
        cell_write(laggard.row ? cell_text(name_of(ranks, laggard.row)) : (struct cell){0}, true);
    } else if (laggard.basis == LAG_OUTSIDE_MPI) {
        describe_mpi_lag(ranks, laggard.file);
    } else if (laggard.basis == LAG_IN_FUNCTION) {
        describe_function_lag(ranks, laggard);
    } else {
        output_line(STYLE_BOLD, "No rank lags.");
    }
}

void report_ranks_notes(struct report_ranks ranks)
{
    struct laggard laggard = merge_laggard(ranks.merge, ranks.profile, ranks.selection->time);
    if (laggard.basis == LAG_IN_FUNCTION && laggard.measure != MEASURE_CALLS)
        output_note("A wait in MPI is its caller's own time here, and can pass for lag. `ftrace "
                    "profile` tells them apart.");
}

static int compare_keys(const void *left, const void *right)
{
    return larger_first(*(const uint64_t *)right, *(const uint64_t *)left);
}

void report_ranks_totals(struct report_ranks ranks)
{
    const struct trace *trace = ranks.selection->trace;
    size_t count = trace->files.count;
    uint64_t *order = memory_new(count, sizeof *order);
    bool has_mpi = false, is_timed = !trace->counts_only;
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (uint64_t)rank_of(ranks, i) << 32 | i;
        has_mpi |= ranks.merge->files.items[i].in_mpi.wall != 0;
    }
    qsort(order, count, sizeof *order, compare_keys);
    const struct column columns[] = {
        {"rank", "Rank"},
        {"calls", "Calls"},
        {"total_ns", is_timed ? "Wall" : NULL},
        {"cpu_total_ns", is_timed ? "CPU" : NULL},
        {"mpi_ns", has_mpi ? "In MPI" : NULL},
        {"host", "Host", 1, true},
        {"path", "File", 2, true},
    };
    struct table table = table_begin(ranks.selection, "ranks", columns, COUNT_OF(columns));
    for (size_t i = 0; i < count; i++) {
        const struct merge_file *file = &ranks.merge->files.items[(uint32_t)order[i]];
        const struct trace_file *about = &trace->files.items[(uint32_t)order[i]];
        const struct cell cells[] = {
            cell_id(order[i] >> 32),
            cell_if(!file->has_unknown_calls, cell_count(file->calls)),
            cell_if(is_timed, cell_duration(file->total.wall)),
            cell_if(is_timed, cell_duration(file->total.cpu)),
            cell_if(has_mpi, cell_duration(times_get(file->in_mpi, ranks.selection->time))),
            cell_text(about->host),
            cell_text(about->path),
        };
        table_add(&table, cells, STYLE_PLAIN);
    }
    table_end(&table);
    free(order);
}

void report_ranks_columns(struct report_ranks ranks, enum measure shown, struct column *columns)
{
    static const char *const keys[MEASURES][FIGURES] = {
        {"least_exclusive_ns", "mean_exclusive_ns", "greatest_exclusive_ns", "lagging_rank"},
        {"least_inclusive_ns", "mean_inclusive_ns", "greatest_inclusive_ns",
         "inclusive_lagging_rank"},
        {"least_calls", "mean_calls", "greatest_calls", "most_calls_rank"},
    };
    static const char *const titles[MEASURES][FIGURES] = {
        {"Least excl", "Mean", "Greatest", "Rank"},
        {"Least incl", "Mean", "Greatest", "Rank"},
        {"Least calls", "Mean", "Greatest", "Rank"},
    };
    if (ranks.selection->trace->counts_only)
        shown = MEASURE_CALLS;
    for (unsigned measure = 0; measure < MEASURES; measure++)
        for (unsigned i = 0; i < FIGURES; i++)
            *columns++ =
                (struct column){keys[measure][i], measure == shown ? titles[measure][i] : NULL};
}

void report_ranks_cells(struct report_ranks ranks, const struct profile_row *row,
                        struct cell *cells)
{
    const struct trace *trace = ranks.selection->trace;
    bool has_calls = !row->has_unknown_calls &&
                     cell_calls(&trace->functions.items[row->function], 0).type != CELL_UNKNOWN;
    for (unsigned measure = 0; measure < MEASURES; measure++, cells += FIGURES) {
        bool is_calls = measure == MEASURE_CALLS;
        if (is_calls ? !has_calls : trace->counts_only)
            continue;
        struct spread spread = merge_spread(ranks.merge, row, measure, ranks.selection->time);
        struct cell (*cell_of)(uint64_t) = is_calls ? cell_count : cell_duration;
        cells[LEAST] = cell_of(spread.least);
        cells[MEAN] = is_calls && !output_is_prose() ? cell_real(spread.mean)
                                                     : cell_of((uint64_t)(spread.mean + 0.5));
        cells[GREATEST] = cell_of(spread.greatest);
        cells[RANK] = cell_if(spread.greatest > spread.least, cell_id(rank_of(ranks, spread.file)));
    }
}
