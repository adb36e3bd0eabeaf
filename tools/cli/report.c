#include "cli/report.h"

#include <string.h>

#include "analysis/describe.h"
#include "analysis/overhead.h"
#include "analysis/profile_cache.h"
#include "analysis/shorten.h"
#include "analysis/value_name.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/input_files.h"
#include "cli/report_lines.h"
#include "cli/report_ranks.h"
#include "cli/waits.h"
#include "present/json.h"
#include "present/result.h"
#include "present/table.h"
#include "present/values.h"

enum sort_key {
    SORT_EXCLUSIVE,
    SORT_INCLUSIVE,
    SORT_CALLS,
    SORT_MEAN,
    SORT_MIN,
    SORT_MEDIAN,
    SORT_P99,
    SORT_MAX,
    SORT_NAME
};
enum { ROWS_ON_TERMINAL = 30 };
/* The choices of --by are the groupings after GROUP_NONE, and then these. */
enum { BY_LINE = GROUP_TEMPLATE, BY_RANK, BY_WAIT, BY_VALUE };

static int sort_key, group_choice = -1;
static uint64_t limit = LIMIT_NOT_GIVEN;

static const struct cli_option options[] = {
    {"sort", 's', OPTION_CHOICE, &sort_key,
     "exclusive|inclusive|calls|mean|min|median|p99|max|name",
     "The order of the rows (default: exclusive)"},
    {"limit", 'n', OPTION_NUMBER, &limit, "N",
     "Show N rows, or all for 0 (default: 30 on a terminal, else all)"},
    {"by", 0, OPTION_CHOICE, &group_choice,
     "thread|process|file|module|template|line|rank|wait|arg:NAME",
     "Give a total for each, and a profile for each thread or process. Lines need samples and -g. "
     "wait lists the time off the CPU by what was waited for. "
     "arg:NAME splits each function by a parameter, a tag or the result"},
    {"group-by", 0, OPTION_CHOICE, &group_choice,
     "thread|process|file|module|template|line|rank|wait|arg:NAME", NULL},
    OUTPUT_FORMAT_OPTION,
    {0},
};

struct report {
    struct selection selection;
    struct profile profile;
    enum profile_grouping grouping;
    struct merge merge;        /* of files that were read in turn */
    struct report_ranks ranks; /* zero unless those are ranks */
    owned_texts
        templates; /* with --by template, by group: its name, or NULL if it is no template */
};

/* A group's name, and its id if it is a thread or a process. */
struct group {
    const char *name;
    uint32_t id;
};

static struct group describe_group(const struct report *report, uint32_t group)
{
    const struct trace *trace = report->selection.trace;
    switch (report->grouping) {
    case GROUP_THREAD:
        return (struct group){trace->threads.items[group].name, trace->threads.items[group].tid};
    case GROUP_PROCESS:
        return (struct group){trace->processes.items[group].name,
                              trace->processes.items[group].pid};
    case GROUP_FILE:
        return (struct group){trace->functions.items[group].file, 0};
    case GROUP_MODULE:
        return (struct group){trace->functions.items[group].module, 0};
    case GROUP_TEMPLATE:
        return (struct group){report->templates.items[group] ? report->templates.items[group]
                                                             : trace->functions.items[group].name,
                              0};
    default:
        return (struct group){"", 0};
    }
}

static void name_templates(struct report *report)
{
    const struct trace *trace = report->selection.trace;
    ARRAY_RESERVE(report->templates, trace->functions.count);
    report->templates.count = trace->functions.count;
    for (size_t i = 0; i < report->profile.groups.count; i++) {
        uint32_t first = report->profile.groups.items[i].group;
        if (trace->functions.items[first].kind != FUNCTION_GUEST)
            report->templates.items[first] =
                shorten_to_template(trace->functions.items[first].name);
    }
}

static bool splits_functions(const struct report *report)
{
    return report->grouping == GROUP_THREAD || report->grouping == GROUP_PROCESS;
}

struct ranked_row {
    uint32_t section; /* the place of its thread's or process's table */
    uint64_t value;
    const char *name;
    const struct profile_row *row;
    const struct report *report;
};

static const struct value *value_of(const struct report *report, const struct profile_row *row)
{
    return report->grouping == GROUP_VALUE ? value_groups_at(&report->profile.values, row->group)
                                           : NULL;
}

static int compare_rows(const void *left, const void *right)
{
    const struct ranked_row *a = left, *b = right;
    int order = larger_first(b->section, a->section);
    order = order ? order : larger_first(a->value, b->value);
    order = order ? order : strcmp(a->name, b->name);
    if (!order)
        order = value_groups_compare(a->report->selection.trace, value_of(a->report, a->row),
                                     value_of(a->report, b->row));
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

static uint64_t sort_value(const struct report *report, const struct profile_row *row)
{
    enum time_kind time = report->selection.time;
    if (sort_key == SORT_NAME)
        return 0;
    if (sort_key == SORT_CALLS || report->selection.trace->counts_only)
        return row->calls;
    if (sort_key == SORT_INCLUSIVE)
        return times_get(row->inclusive, time);
    if (sort_key == SORT_EXCLUSIVE || row->function == NO_FUNCTION)
        return times_get(row->exclusive, time);
    if (sort_key == SORT_MEDIAN || sort_key == SORT_P99)
        return histogram_percentile(&row->durations, sort_key == SORT_P99 ? 99 : 50);
    return sort_key == SORT_MEAN  ? profile_mean(row)
           : sort_key == SORT_MIN ? row->durations.min
                                  : row->durations.max;
}

/* `sections` is by group, or NULL for one table. */
static struct ranked_row *rank(const struct report *report, const struct profile_row *rows,
                               size_t count, const uint32_t *sections)
{
    struct ranked_row *ranked = memory_new(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++) {
        bool is_total = rows[i].function == NO_FUNCTION;
        ranked[i] = (struct ranked_row){
            sections ? sections[rows[i].group] : 0, sort_value(report, &rows[i]),
            is_total ? describe_group(report, rows[i].group).name
                     : report->selection.trace->functions.items[rows[i].function].name,
            &rows[i], report};
    }
    qsort(ranked, count, sizeof *ranked, compare_rows);
    return ranked;
}

/* Threads come as they began. Processes may be a whole machine's, so they come as they rank. */
static uint32_t *order_sections(const struct report *report)
{
    const struct trace *trace = report->selection.trace;
    const struct profile *profile = &report->profile;
    uint32_t *sections =
        memory_new(MAX(trace->threads.count, trace->processes.count), sizeof *sections);
    struct ranked_row *ranked = rank(report, profile->groups.items, profile->groups.count, NULL);
    for (uint32_t i = 0; i < profile->groups.count; i++) {
        uint32_t group = ranked[i].row->group;
        sections[group] = report->grouping == GROUP_PROCESS ? i : group;
    }
    free(ranked);
    return sections;
}

enum {
    GROUP_ID,
    GROUP_NAME,
    NAME,
    FILE_PATH,
    LINE,
    MODULE,
    KIND,
    SHARE,
    EXCLUSIVE,
    INCLUSIVE,
    CPU_EXCLUSIVE,
    CPU_INCLUSIVE,
    CALLS,
    MEAN,
    SHORTEST,
    MEDIAN,
    P99,
    LONGEST,
    ELAPSED,
    UNRESOLVED,
    TIMING,
    VALUE,
    SPREAD,
    LABEL = SPREAD + REPORT_RANKS_COLUMNS,
    PLACE,
    COLUMN_COUNT
};

static bool has_suspensions(const struct profile *profile)
{
    for (size_t i = 0; i < profile->rows.count; i++)
        if (profile->rows.items[i].away_ns)
            return true;
    return false;
}

/* In text, it takes the place of the times that the rows are not sorted by. */
static void show_spread(const struct report *report, struct column *columns, bool by_cpu)
{
    enum measure measure = sort_key == SORT_INCLUSIVE ? MEASURE_INCLUSIVE
                           : sort_key == SORT_CALLS   ? MEASURE_CALLS
                                                      : MEASURE_EXCLUSIVE;
    int total = (by_cpu ? CPU_EXCLUSIVE : EXCLUSIVE) + (measure == MEASURE_INCLUSIVE);
    for (int i = EXCLUSIVE; i <= ELAPSED; i++)
        if (i == total)
            columns[i].drop = 1;
        else if (i != CALLS && (i < MEAN || columns[i].drop))
            columns[i].title = NULL;
    report_ranks_columns(report->ranks, measure, &columns[SPREAD]);
}

static struct table begin_table(const struct report *report, bool of_groups)
{
    static const char *const group_keys[] = {NULL,     "thread",   "process", "file",
                                             "module", "template", NULL};
    static const char *const group_titles[] = {NULL,     "Thread",   "Process", "File",
                                               "Module", "Function", NULL};
    static const char *const id_keys[] = {NULL, "tid", "pid", NULL, NULL, NULL, NULL};
    bool by_cpu = report->selection.time == TIME_CPU && !report->selection.trace->counts_only;
    bool is_cpu_share = by_cpu || report->selection.trace->has_samples;
    bool is_cpu_call = by_cpu && report->selection.call_time == TIME_CPU;
    struct column columns[COLUMN_COUNT] = {
        [GROUP_ID] = {id_keys[report->grouping]},
        [GROUP_NAME] = {splits_functions(report) ? group_keys[report->grouping] : NULL},
        [NAME] = {"name"},
        [FILE_PATH] = {"file"},
        [LINE] = {"line"},
        [MODULE] = {"module"},
        [KIND] = {"kind"},
        [SHARE] = {"share", is_cpu_share ? "CPU share" : "Share"},
        [EXCLUSIVE] = {"exclusive_ns", by_cpu ? "Excl wall" : "Exclusive", by_cpu ? 2 : 0},
        [INCLUSIVE] = {"inclusive_ns", by_cpu ? "Incl wall" : "Inclusive", by_cpu ? 8 : 1},
        [CPU_EXCLUSIVE] = {"cpu_exclusive_ns", "Excl CPU", by_cpu ? 0 : 2},
        [CPU_INCLUSIVE] = {"cpu_inclusive_ns", "Incl CPU", by_cpu ? 1 : 8},
        [CALLS] = {"calls", "Calls"},
        [MEAN] = {"mean_ns", is_cpu_call ? "Mean CPU" : "Mean", 3},
        [SHORTEST] = {"min_ns", is_cpu_call ? "Min CPU" : "Min", 7},
        [MEDIAN] = {"median_ns", is_cpu_call ? "Median CPU" : "Median", 5},
        [P99] = {"p99_ns", is_cpu_call ? "p99 CPU" : "p99", 6},
        [LONGEST] = {"max_ns", is_cpu_call ? "Max CPU" : "Max", 4},
        [ELAPSED] = has_suspensions(&report->profile) && !is_cpu_call
                        ? (struct column){"mean_elapsed_ns", "Mean elapsed", 2}
                        : (struct column){0},
        [UNRESOLVED] = {"below_resolution"},
        [TIMING] = {"timing"},
        [VALUE] = report->grouping == GROUP_VALUE
                      ? (struct column){output_format == FORMAT_CSV ? "value" : NULL,
                                        options_choice_name, 0, true}
                      : (struct column){0},
        [LABEL] = {NULL, "Function", 0, true},
        [PLACE] = {NULL, "Source", 9, true},
    };
    if (sort_key == SORT_INCLUSIVE)
        columns[by_cpu ? CPU_INCLUSIVE : INCLUSIVE].drop = 0;
    if (sort_key >= SORT_MEAN && sort_key <= SORT_MAX)
        columns[MEAN + sort_key - SORT_MEAN].drop = 0;
    for (int i = 0; i < COLUMN_COUNT; i++) {
        bool is_place = i == FILE_PATH || i == LINE || i == PLACE;
        if (of_groups && !(is_place && report->grouping == GROUP_TEMPLATE) &&
            (i == GROUP_NAME || (i >= FILE_PATH && i <= KIND) || (i >= MEAN && i != LABEL)))
            columns[i] = (struct column){0};
        if (report->selection.trace->counts_only && i >= EXCLUSIVE && i <= LONGEST && i != CALLS)
            columns[i].title = NULL;
    }
    if (report->ranks.merge)
        show_spread(report, columns, by_cpu);
    if (of_groups)
        columns[LABEL].title = group_titles[report->grouping];
    return table_begin(&report->selection, of_groups ? "groups" : "functions", columns,
                       COLUMN_COUNT);
}

static void set_times(const struct table *table, struct cell *cells, const struct profile_row *row)
{
    const struct histogram *durations = &row->durations;
    uint64_t calls = row->function == NO_FUNCTION || row->is_estimated ? 0 : row->calls;
    cells[EXCLUSIVE] = table_time(table, row->exclusive.wall, calls);
    cells[INCLUSIVE] = cell_duration(row->inclusive.wall);
    cells[CPU_EXCLUSIVE] = table_cpu_time(table, row->exclusive, calls);
    cells[CPU_INCLUSIVE] = cell_duration(row->inclusive.cpu);
    cells[TIMING] = cell_text(row->is_estimated ? "estimated" : "exact");
    if (!durations->count && profile_mean(row))
        cells[MEAN] = cell_duration(profile_mean(row));
    if (durations->count) {
        cells[MEAN] = table_time(table, profile_mean(row), 1);
        cells[SHORTEST] = table_time(table, durations->min, 1);
        cells[MEDIAN] = table_time(table, histogram_percentile(durations, 50), 1);
        cells[P99] = table_time(table, histogram_percentile(durations, 99), 1);
        cells[LONGEST] = table_time(table, durations->max, 1);
        cells[ELAPSED] = table_time(table, profile_mean(row) + row->away_ns / durations->count, 1);
    }
    cells[INCLUSIVE].unresolved = cells[CPU_INCLUSIVE].unresolved =
        cells[EXCLUSIVE].unresolved && cells[MEAN].unresolved;
    cells[UNRESOLVED] = cell_bool(cells[INCLUSIVE].unresolved);
}

static void add_value_row(const struct report *report, struct table *table, struct cell *cells,
                          const struct value *value)
{
    const struct trace *trace = report->selection.trace;
    if (output_format == FORMAT_JSON) {
        bool is_result = value && trace->keys.items[value->key].role == KEY_RESULT;
        table_open_object(table, cells);
        values_json(trace,
                    (struct call_values){value, value && !is_result, is_result ? value : NULL});
        if (value)
            values_json_one("value", trace, value);
        json_close();
        return;
    }
    struct bytes text = {0};
    if (value)
        (output_is_prose() ? value_add_quoted : value_add_text)(&text, trace, value);
    cells[VALUE] = value ? cell_text((const char *)text.items)
                         : cell_if(output_is_prose(), cell_text("(none)"));
    table_add(table, cells, STYLE_PLAIN);
    free(text.items);
}

static void add_row(const struct report *report, struct table *table, const struct profile_row *row)
{
    const struct trace *trace = report->selection.trace;
    enum time_kind time = selection_share_time(&report->selection);
    struct group group = describe_group(report, row->group);
    char *label = NULL;
    struct cell cells[COLUMN_COUNT] = {
        [GROUP_ID] = cell_id(group.id),
        [GROUP_NAME] = cell_text(group.name),
        [SHARE] = trace->counts_only ? cell_share(row->calls, report->profile.calls)
                                     : cell_share(times_get(row->exclusive, time),
                                                  times_get(report->profile.total, time)),
    };
    if (!trace->counts_only)
        set_times(table, cells, row);
    if (row->function == NO_FUNCTION) {
        label = splits_functions(report) ? memory_format("%u %s", group.id, group.name)
                                         : memory_format("%s", *group.name ? group.name : "(none)");
        cells[NAME] = cell_text(group.name);
        cells[CALLS] = cell_count(row->calls);
        cells[LABEL] = cell_text(label);
        if (report->grouping == GROUP_TEMPLATE) {
            const struct trace_function *first = &trace->functions.items[row->group];
            cells[FILE_PATH] = cell_text(first->file);
            cells[LINE] = cell_id(first->line);
            cells[CALLS] = cell_calls(first, row->calls);
            cells[PLACE] = cell_text(output_place(first));
        }
    } else {
        const struct trace_function *function = &trace->functions.items[row->function];
        cells[NAME] = cell_text(function->name);
        cells[FILE_PATH] = cell_text(function->file);
        cells[LINE] = cell_id(function->line);
        cells[MODULE] = cell_text(function->module);
        cells[KIND] = cell_text(describe_kind(function->kind));
        cells[CALLS] = cell_calls(function, row->calls);
        cells[LABEL] = cell_text(output_function(function, 0, "", ""));
        cells[PLACE] = cell_text(output_place(function));
    }
    cells[CALLS] = cell_if(!row->has_unknown_calls, cells[CALLS]);
    if (report->ranks.merge)
        report_ranks_cells(report->ranks, row, &cells[SPREAD]);
    if (report->grouping == GROUP_VALUE)
        add_value_row(report, table, cells, value_of(report, row));
    else
        table_add(table, cells, STYLE_PLAIN);
    free(label);
}

/* Prints the groups or the functions, and returns how many rows the limit left out. */
static size_t print_table(const struct report *report, bool of_groups)
{
    const struct profile *profile = &report->profile;
    size_t count = of_groups ? profile->groups.count : profile->rows.count, left_out = 0;
    uint32_t *sections = !of_groups && splits_functions(report) ? order_sections(report) : NULL;
    struct ranked_row *ranked =
        rank(report, of_groups ? profile->groups.items : profile->rows.items, count, sections);
    free(sections);
    struct table table = begin_table(report, of_groups);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ranked[end].section == ranked[first].section)
            end++;
        if (!of_groups && splits_functions(report)) {
            struct group group = describe_group(report, ranked[first].row->group);
            char *heading =
                memory_format("%s %u %s", report->grouping == GROUP_THREAD ? "Thread" : "Process",
                              group.id, group.name);
            table_add_heading(&table, heading);
            free(heading);
        }
        size_t shown = output_limit(of_groups && splits_functions(report) ? 0 : limit, end - first,
                                    ROWS_ON_TERMINAL);
        for (size_t i = first; i < first + shown; i++)
            add_row(report, &table, ranked[i].row);
        left_out += end - first - shown;
    }
    table_end(&table);
    free(ranked);
    return left_out;
}

static void print_summary(const struct report *report)
{
    const struct profile *profile = &report->profile;
    bool counts_only = report->selection.trace->counts_only;
    if (output_format == FORMAT_JSON) {
        json_key("calls");
        cell_write(cell_if(!profile->has_unknown_calls, cell_count(profile->calls)), true);
        if (!counts_only) {
            json_count("total_ns", profile->total.wall);
            json_count("cpu_total_ns", profile->total.cpu);
        }
    } else if (counts_only) {
        output_line(STYLE_PLAIN, "Calls: %s, counted without times.",
                    text_count(profile->calls).text);
    } else {
        output_line(STYLE_PLAIN, "Calls: %s. Time: %s wall, %s CPU, %s the cost of tracing.",
                    profile->has_unknown_calls ? "not known" : text_count(profile->calls).text,
                    text_duration((double)profile->total.wall).text,
                    text_duration((double)profile->total.cpu).text,
                    report->selection.options.raw ? "with" : "without");
    }
    if (report->ranks.merge)
        report_ranks_summary(report->ranks);
    output_gap();
}

static void print_overhead(const struct report *report)
{
    struct overhead overhead = overhead_find(&report->selection, &report->profile);
    if (!overhead.count)
        return;
    char *exclusions = overhead_exclusions(&overhead, report->selection.trace);
    if (output_format == FORMAT_JSON) {
        json_open("overhead", '{');
        json_count("hooks_ns", (uint64_t)overhead.hooks_ns);
        json_open("functions", '[');
        for (size_t i = 0; i < overhead.count; i++)
            json_text(NULL, report->selection.trace->functions.items[overhead.culprits[i]].name);
        json_close();
        json_real("share", overhead.share);
        json_text("exclude", exclusions);
        json_close();
    } else if (output_format == FORMAT_TEXT) {
        output_note("Tracing added about %s. To remove the tiny functions that cause %.0f%% of "
                    "that, record with:",
                    text_duration(overhead.hooks_ns).text, overhead.share * 100);
        fputs("  ", stdout);
        text_write_printable(stdout, exclusions); /* on one line, to be copied */
        putchar('\n');
    }
    free(exclusions);
}

static size_t print_tables(const struct report *report)
{
    if (report->ranks.merge && (group_choice == BY_RANK || output_format == FORMAT_JSON)) {
        report_ranks_totals(report->ranks);
        if (output_format == FORMAT_CSV)
            return 0;
        output_gap();
    }
    if (report->grouping == GROUP_VALUE)
        return print_table(report, false);
    bool lists_functions =
        !report->grouping || splits_functions(report) || output_format == FORMAT_JSON;
    size_t left_out = 0;
    if (report->grouping && !(lists_functions && output_format == FORMAT_CSV)) {
        left_out += print_table(report, true);
        if (lists_functions)
            output_gap();
    }
    return left_out + (lists_functions ? print_table(report, false) : 0);
}

static struct profile profile_by_value(const struct selection *selection)
{
    struct error error;
    uint32_t slot = value_name_find(selection->trace, options_choice_name, &error);
    if (slot == NO_SLOT)
        die("%s", error.message);
    struct profile profile = profile_build_by_value(selection, slot);
    if (!profile.rows.count)
        die("no selected call has a value named '%s'. Widen the selectors, or leave one out.",
            options_choice_name);
    return profile;
}

static void read_profile(struct report *report, text_list files)
{
    bool is_merged = group_choice == BY_RANK || (group_choice < 0 && files.count > 1);
    if (is_merged)
        report->profile =
            input_files_merge(files.items, files.count, &report->merge, &report->selection);
    else
        report->selection = input_open(files.items, files.count, SELECT_ROWS);
    if (sort_key != SORT_EXCLUSIVE && sort_key != SORT_CALLS && sort_key != SORT_NAME)
        input_need_events(&report->selection, "sorting by time");
    if (!is_merged)
        report->profile = report->grouping == GROUP_VALUE
                              ? profile_by_value(&report->selection)
                              : profile_cached(&report->selection, report->grouping);
    else if (group_choice == BY_RANK || report_ranks_are_known(report->selection.trace))
        report->ranks = (struct report_ranks){&report->merge, &report->selection, &report->profile};
}

/* Returns how many rows the limit left out. */
static size_t print_waits(const struct selection *selection)
{
    struct waits waits = waits_find(selection);
    size_t count = waits.rows.count, shown = output_limit(limit, count, ROWS_ON_TERMINAL);
    waits_print_table(selection, &waits, shown);
    waits_free(&waits);
    return count - shown;
}

static void print_report(const char *const *paths, size_t count)
{
    bool by_line = group_choice == BY_LINE, by_wait = group_choice == BY_WAIT;
    if (by_wait && sort_key != SORT_EXCLUSIVE)
        options_reject("waits have only their length to sort by. Leave out --sort.");
    if (by_line && sort_key != SORT_EXCLUSIVE)
        options_reject("lines have only exclusive time to sort by. Leave out --sort.");
    struct report report = {.grouping = group_choice == BY_VALUE  ? GROUP_VALUE
                                        : group_choice >= BY_LINE ? GROUP_NONE
                                                                  : group_choice + 1};
    read_profile(&report, input_paths(paths, count));
    if (by_wait)
        input_need_events(&report.selection, "finding waits");
    input_need_match(report.profile.rows.count);
    if (report.grouping == GROUP_TEMPLATE)
        name_templates(&report);
    struct lines lines = {0};
    struct error error;
    if (by_line && !lines_build(&lines, &report.selection, &report.profile, &error))
        die("%s", error.message);

    result_begin();
    print_summary(&report);
    size_t shown = output_limit(limit, lines.count, ROWS_ON_TERMINAL);
    if (by_line)
        report_lines_print(&report.selection, &report.profile, &lines, shown);
    output_note_limit(by_line   ? lines.count - shown
                      : by_wait ? print_waits(&report.selection)
                                : print_tables(&report));
    if (group_choice < 0 && !report.ranks.merge)
        waits_print_summary(&report.selection, report.profile.total);
    table_notes();
    if (report.profile.has_unknown_calls)
        output_note("Calls that were not timed have no stack, length or exact time, so these "
                    "selectors leave some counts unknown.");
    if (report.ranks.merge)
        report_ranks_notes(report.ranks);
    if (!report.grouping && !by_line && !by_wait)
        print_overhead(&report);
    result_end(&report.selection);

    free(lines.items);
    owned_texts_free(report.templates);
    profile_free(&report.profile);
    merge_free(&report.merge);
    input_close(&report.selection);
}

void report_print(const char *path, uint64_t rows, enum profile_grouping grouping)
{
    group_choice = (int)grouping - 1;
    limit = rows;
    print_report(&path, 1);
}

static int run(text_list operands)
{
    print_report(operands.items, operands.count);
    return STATUS_OK;
}

const struct command report_command = {
    .name = "report",
    .operands = "[FILE...]",
    .summary = "Show each function's calls and times",
    .description =
        "Prints the flat profile of " DEFAULT_TRACE ", or of all the FILEs together.\n"
        "Exclusive time is a function's own; inclusive time adds its callees', and counts\n"
        "recursion once. Mean, min, median, p99 and max are those of single calls.\n"
        "Over the files of a job's ranks, it shows how each function's time spreads.\n",
    .options = options,
    .takes_selectors = true,
    .run = run,
};
