#include "analysis/diff.h"

#include <signal.h>
#include <string.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "cli/gate.h"
#include "cli/input.h"
#include "present/json.h"
#include "present/junit.h"
#include "present/result.h"
#include "present/table.h"

enum { SORT_EXCLUSIVE, SORT_INCLUSIVE, SORT_CALLS, SORT_NAME };
enum { ROWS_ON_TERMINAL = 30, GUESSES_SHOWN = 10 };

static struct diff_limits limits = {
    .calls_percent = -1, .total_calls_percent = -1, .time_percent = -1, .noise_ns = 1000000};
static uint64_t limit = LIMIT_NOT_GIVEN;
static int sort_key;

static const struct cli_option options[] = {
    {"max-calls-increase", 0, OPTION_PERCENT, &limits.calls_percent, "PERCENT",
     "Exit 1 if a function's calls grow by more than this; 0 allows no growth"},
    {"min-calls", 0, OPTION_NUMBER, &limits.min_calls, "N",
     "A function with fewer than N calls in NEW never fails on its calls"},
    {"max-total-calls-increase", 0, OPTION_PERCENT, &limits.total_calls_percent, "PERCENT",
     "Exit 1 if the calls of all selected functions together grow by more than this"},
    {"allow-new", 0, OPTION_FLAG, &limits.allows_new, NULL,
     "A function that the old build lacks never fails, but adds to the total"},
    {"max-time-increase", 0, OPTION_PERCENT, &limits.time_percent, "PERCENT",
     "Exit 1 if a function's inclusive time grows by more than this"},
    {"noise", 0, OPTION_DURATION, &limits.noise_ns, "TIME",
     "Growth of up to this much time never fails (default: 1ms)"},
    {"sort", 's', OPTION_CHOICE, &sort_key, "exclusive|inclusive|calls|name",
     "Which change to sort by, the largest first (default: exclusive)"},
    {"limit", 'n', OPTION_NUMBER, &limit, "N",
     "Show N rows, or all for 0 (default: 30 on a terminal and in Markdown, else all)"},
    GATE_OPTIONS,
    {0},
};

struct comparison {
    struct selection old, new;
    struct diff diff;
    bool timed;
};

struct change {
    const struct diff_row *row;
    const struct trace_function *function;
    uint64_t size;
};

static uint64_t distance(uint64_t a, uint64_t b)
{
    return MAX(a, b) - MIN(a, b);
}

static struct change measure(const struct comparison *comparison, const struct diff_row *row)
{
    enum time_kind time = comparison->new.time;
    uint64_t sizes[] = {
        distance(times_get(row->old.exclusive, time), times_get(row->new.exclusive, time)),
        distance(times_get(row->old.inclusive, time), times_get(row->new.inclusive, time)),
        distance(row->old.calls, row->new.calls), 0};
    return (struct change){
        row, row->new.function ? row->new.function : row->old.function,
        sizes[comparison->timed || sort_key == SORT_NAME ? sort_key : SORT_CALLS]};
}

static bool fails(const struct change *change)
{
    return change->row->calls_fail || change->row->time_fails;
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    int order = fails(b) - fails(a);
    order = order ? order : larger_first(a->size, b->size);
    order = order ? order : strcmp(a->function->name, b->function->name);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

static struct number_text growth_text(struct cell old, struct cell new)
{
    struct number_text result = {""};
    double ratio = (double)new.number / (double)MAX(old.number, 1);
    if (old.type == CELL_UNKNOWN || new.type == CELL_UNKNOWN || old.number == new.number)
        return result;
    if (!old.number)
        strcpy(result.text, "from 0");
    else if (ratio >= 10)
        sprintf(result.text, "x%.0f", ratio);
    else
        sprintf(result.text, "%+.1f%%", (ratio - 1) * 100);
    return result;
}

/* Each figure has four columns: old, new, the change, and the growth as text. */
enum {
    NAME,
    FILE_PATH,
    LINE,
    CALLS,
    EXCLUSIVE = CALLS + 4,
    INCLUSIVE = EXCLUSIVE + 4,
    FAILED = INCLUSIVE + 4,
    OLD_NAME,
    GUESSED,
    TIMING,
    LABEL,
    COLUMN_COUNT
};

static struct table begin_table(const struct comparison *comparison)
{
    bool by_cpu = comparison->new.time == TIME_CPU;
    struct column columns[COLUMN_COUNT] = {
        {"name"},
        {"file"},
        {"line"},
        {"old_calls", "Old calls", 5},
        {"new_calls", "New calls"},
        {"calls_change", "Change"},
        {NULL, comparison->timed ? NULL : "Growth"},
        {"old_exclusive_ns", "Old excl", 4},
        {"new_exclusive_ns", by_cpu ? "Excl CPU" : "Exclusive"},
        {"exclusive_change_ns", "Change"},
        {NULL, "Growth", 1},
        {"old_inclusive_ns", "Old incl", 6},
        {"new_inclusive_ns", by_cpu ? "Incl CPU" : "Inclusive", 2},
        {"inclusive_change_ns"},
        {NULL, "Incl growth", 3},
        {"failed"},
        {"old_name"},
        {"guessed"},
        {"timing"},
        {NULL, "Function", 0, true},
    };
    for (int i = EXCLUSIVE; i < FAILED && !comparison->timed; i++)
        columns[i].title = NULL;
    return table_begin(&comparison->new, "functions", columns, COLUMN_COUNT);
}

static void add_row(const struct comparison *comparison, struct table *table,
                    const struct change *change)
{
    const struct diff_side *sides[] = {&change->row->old, &change->row->new};
    enum time_kind time = comparison->new.time;
    const char *mark = !sides[0]->function     ? " (new)"
                       : !sides[1]->function   ? " (gone)"
                       : change->row->is_guess ? " (guess)"
                                               : "";
    bool is_estimated = sides[0]->is_estimated || sides[1]->is_estimated;
    struct cell cells[COLUMN_COUNT] = {
        cell_text(change->function->name),
        cell_text(change->function->file),
        cell_id(change->function->line),
        [FAILED] = cell_bool(fails(change)),
        sides[0]->function ? cell_text(sides[0]->function->name) : (struct cell){0},
        cell_bool(change->row->is_guess),
        cell_if(comparison->timed, cell_text(is_estimated ? "estimated" : "exact")),
        cell_text(output_function(change->function, 0, "", mark)),
    };
    for (int i = 0; i < 2; i++) {
        bool timed = comparison->timed && !(sides[i]->function && sides[i]->function->excluded);
        cells[CALLS + i] = cell_if(!sides[sides[i]->function ? i : !i]->has_unknown_calls,
                                   cell_count(sides[i]->calls));
        cells[EXCLUSIVE + i] = cell_if(
            timed, table_time(table, times_get(sides[i]->exclusive, time), sides[i]->calls));
        cells[INCLUSIVE + i] = cell_if(timed, cell_duration(times_get(sides[i]->inclusive, time)));
    }
    struct number_text growths[3];
    for (int i = 0; i < 3; i++) {
        struct cell *figure = &cells[CALLS + 4 * i];
        growths[i] = growth_text(figure[0], figure[1]);
        figure[2] = cell_change(figure[0], figure[1]);
        figure[3] = cell_text(growths[i].text);
    }
    table_add(table, cells, fails(change) ? STYLE_BAD : STYLE_PLAIN);
}

static void print_totals(const struct comparison *comparison)
{
    const struct diff_side *old = &comparison->diff.old_total, *new = &comparison->diff.new_total;
    uint64_t old_ns = times_get(old->inclusive, comparison->new.time);
    uint64_t new_ns = times_get(new->inclusive, comparison->new.time);
    if (output_format == FORMAT_JSON) {
        json_count("old_calls", old->calls);
        json_count("new_calls", new->calls);
        if (comparison->timed) {
            json_count("old_total_ns", old_ns);
            json_count("new_total_ns", new_ns);
        }
    }
    struct number_text growth = growth_text(cell_count(old->calls), cell_count(new->calls));
    output_line(STYLE_PLAIN, "Calls: %s -> %s (%s)", text_count(old->calls).text,
                text_count(new->calls).text, *growth.text ? growth.text : "the same");
    growth = growth_text(cell_duration(old_ns), cell_duration(new_ns));
    if (comparison->timed)
        output_line(STYLE_PLAIN, "%s time: %s -> %s (%s)",
                    comparison->new.time == TIME_CPU ? "CPU" : "Wall",
                    text_duration((double)old_ns).text, text_duration((double)new_ns).text,
                    *growth.text ? growth.text : "the same");
    output_gap();
}

static bool has_thresholds(void)
{
    return limits.calls_percent >= 0 || limits.total_calls_percent >= 0 || limits.time_percent >= 0;
}

static bool is_judged(const struct diff_row *row)
{
    return (diff_knows_calls(row) && MAX(limits.calls_percent, limits.total_calls_percent) >= 0) ||
           (diff_knows_time(row) && limits.time_percent >= 0);
}

/* `percent` is the threshold on its calls. The caller frees the sentence. */
static char *describe_failure(const struct comparison *comparison, const char *name,
                              const struct diff_row *row, double percent)
{
    enum time_kind time = comparison->new.time;
    char *shorter = output_name(name);
    struct bytes text = {0};
    bytes_print(&text, "%s:", shorter);
    if (row->calls_fail)
        bytes_print(&text, " calls grew from %s to %s, by more than %g%%.",
                    text_count(row->old.calls).text, text_count(row->new.calls).text, percent);
    if (row->time_fails)
        bytes_print(&text, "%s inclusive time grew from %s to %s, by more than %g%%.",
                    row->calls_fail ? " Its" : "",
                    text_duration((double)times_get(row->old.inclusive, time)).text,
                    text_duration((double)times_get(row->new.inclusive, time)).text,
                    limits.time_percent);
    if (row->is_guess)
        bytes_print(&text, " Which old function it is, is a guess.");
    free(shorter);
    return (char *)text.items;
}

static void tell_verdict(const struct comparison *comparison, struct junit_case test,
                         const struct diff_row *row, double percent)
{
    char *failure = NULL;
    if (row->calls_fail || row->time_fails) {
        test.outcome = JUNIT_FAILED;
        test.message = failure = describe_failure(comparison, test.name, row, percent);
        say("%s", failure);
    } else if (!is_judged(row)) {
        test.outcome = JUNIT_SKIPPED;
        test.message = "No threshold applies to a figure that both runs know exactly.";
    }
    if (output_format == FORMAT_JUNIT)
        junit_add(test);
    free(failure);
}

static void tell_verdicts(const struct comparison *comparison, const struct change *changes,
                          size_t count)
{
    if (limits.total_calls_percent >= 0)
        tell_verdict(comparison, (struct junit_case){"all selected functions"},
                     &comparison->diff.sum, limits.total_calls_percent);
    for (size_t i = 0; i < count; i++) {
        const struct trace_function *function = changes[i].function;
        tell_verdict(comparison,
                     (struct junit_case){function->name, function->file, function->line},
                     changes[i].row, limits.calls_percent);
    }
    if (output_format == FORMAT_JUNIT)
        junit_write("ftrace diff");
}

static void print_notes(const struct diff *diff)
{
    size_t guesses = 0, estimates = 0;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct diff_row *row = &diff->rows.items[i];
        estimates += diff_knows_calls(row) && !diff_knows_time(row);
        if (!row->is_guess || guesses++ >= GUESSES_SHOWN)
            continue;
        char *old = output_name(row->old.function->name),
             *new = output_name(row->new.function->name);
        output_note("A guess: %s at line %u is now %s at line %u.", old, row->old.function->line,
                    new, row->new.function->line);
        free(old);
        free(new);
    }
    if (guesses > GUESSES_SHOWN)
        output_note("More guesses: %s. JSON and CSV list all.",
                    text_count(guesses - GUESSES_SHOWN).text);
    if (estimates)
        output_note("Functions whose times are estimates in either run: %s. --max-time-increase "
                    "passes over them; record with --keep to time one.",
                    text_count(estimates).text);
}

static void print_table(const struct comparison *comparison, const struct change *changes,
                        size_t count)
{
    size_t shown = output_limit(limit, count, ROWS_ON_TERMINAL);
    if (count || !output_is_prose()) {
        struct table table = begin_table(comparison);
        for (size_t i = 0; i < shown; i++)
            add_row(comparison, &table, &changes[i]);
        table_end(&table);
    } else {
        output_line(STYLE_GOOD, "No function's count changed.");
    }
    output_note_limit(count - shown);
    table_notes();
}

/* Returns whether every threshold held. */
static bool print_changes(const struct comparison *comparison)
{
    const struct diff *diff = &comparison->diff;
    struct change *changes = memory_new(diff->rows.count, sizeof *changes);
    size_t count = 0, failures = 0;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct diff_row *row = &diff->rows.items[i];
        if (comparison->timed || !output_is_prose() || row->old.calls != row->new.calls)
            changes[count++] = measure(comparison, row);
        failures += row->calls_fail || row->time_fails;
    }
    qsort(changes, count, sizeof *changes, compare_changes);
    bool passed = !failures && !diff->sum.calls_fail;

    result_begin();
    if (output_format == FORMAT_MARKDOWN && passed && has_thresholds())
        output_line(STYLE_GOOD, "Every threshold held.");
    if (output_format == FORMAT_MARKDOWN && failures)
        output_line(STYLE_BAD, "Functions past a threshold: %s.", text_count(failures).text);
    if (output_format == FORMAT_MARKDOWN && diff->sum.calls_fail)
        output_line(STYLE_BAD, "The total of calls grew by more than %g%%.",
                    limits.total_calls_percent);
    print_totals(comparison);
    if (output_format != FORMAT_JUNIT)
        print_table(comparison, changes, count);
    print_notes(diff);
    if (output_format == FORMAT_JSON)
        json_bool("passed", passed);
    result_end_both(&comparison->old, &comparison->new);
    tell_verdicts(comparison, changes, count);
    free(changes);
    return passed;
}

/* A run that stopped early has fewer calls, and so passes any threshold. A server that both runs
 * were asked to end, or a program that always exits with 1, did not stop early. */
static void need_like_ending(const struct trace_file *old, const struct trace_file *new)
{
    bool is_same = old->has_exit_status && old->exit_status == new->exit_status;
    bool is_crash =
        new->exit_status < 0 && new->exit_status != -SIGTERM &&new->exit_status != -SIGINT;
    if (new->has_exit_status &&new->exit_status && (is_crash || !is_same))
        die("the run in %s may have stopped early (%s, and before: %s), so thresholds cannot be "
            "judged. Mend the run, and record it again.",
            new->path, describe_ending(new), describe_ending(old));
}

static void need_comparable(struct comparison *comparison)
{
    const struct trace_file *old = comparison->old.trace->files.items;
    const struct trace_file *new = comparison->new.trace->files.items;
    if (comparison->new.trace->complete)
        need_like_ending(old, new);
    gate_need_sound(&comparison->old);
    gate_need_sound(&comparison->new);
    if (new->regions_only && !old->regions_only)
        die("%s holds only regions and %s a whole run, so thresholds cannot be judged. Record both "
            "in the same way.",
            new->path, old->path);
    bool judges_any = !has_thresholds();
    for (size_t i = 0; i < comparison->diff.rows.count; i++)
        judges_any |= is_judged(&comparison->diff.rows.items[i]);
    if (!judges_any)
        die("no selected function has an exact figure in both runs, so thresholds cannot be "
            "judged. "
            "Record without --exclude, and with --keep for those to be timed.");
}

/* A function that only one side has may be selected; what neither has is an error. */
static void open_both(struct comparison *comparison, const char *const *paths)
{
    struct trace *old = input_open_trace(paths, 1), *new = input_open_trace(paths + 1, 1);
    if (input_selectors.time == TIME_NOT_GIVEN)
        input_selectors.time = old->has_samples || new->has_samples ? TIME_CPU : TIME_WALL;
    struct error error;
    bool has_old = input_select(&comparison->old, old, SELECT_ROWS, &error);
    bool has_new = input_select(&comparison->new, new, SELECT_ROWS, &error);
    input_selectors.may_match_nothing = has_old || has_new;
    if ((!has_new && !input_select(&comparison->new, new, SELECT_ROWS, &error)) ||
        (!has_old && !input_select(&comparison->old, old, SELECT_ROWS, &error)))
        die("%s", error.message);
    comparison->timed = !old->counts_only && !new->counts_only;
}

static int run(text_list operands)
{
    gate_begin("ftrace diff");
    if (operands.count != 2)
        options_reject("name two traces, the old and the new.");
    if (limits.min_calls && limits.calls_percent < 0)
        options_reject("--min-calls goes with --max-calls-increase.");
    struct comparison comparison;
    open_both(&comparison, operands.items);
    if (limits.time_percent >= 0) {
        input_need_events(&comparison.old, "--max-time-increase");
        input_need_events(&comparison.new, "--max-time-increase");
    }
    comparison.diff = diff_build(&comparison.old, &comparison.new, &limits);
    input_need_match(comparison.diff.rows.count);
    if (has_thresholds() || gate_requires_success)
        need_comparable(&comparison);
    bool passed = print_changes(&comparison);
    free(comparison.diff.rows.items);
    input_close(&comparison.old);
    input_close(&comparison.new);
    return passed ? STATUS_OK : STATUS_CHECK_FAILED;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "Compare two runs",
    .description =
        "Prints how each function's calls and times changed. Functions are matched by\n"
        "name and file, so they may have moved. With a threshold, it can fail a CI job:\n\n"
        "  ftrace diff old.ftrace new.ftrace --max-calls-increase 0\n"
        "  ftrace diff old.ftrace new.ftrace --time cpu --max-time-increase 10%\n\n"
        "With one, it exits 2 if a trace is incomplete or has no calls, or if the new run\n"
        "crashed, or failed where the old did not.\n",
    .options = options,
    .takes_selectors = true,
    .run = run,
};
