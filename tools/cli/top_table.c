#include "cli/top_table.h"

#include <string.h>

#include "analysis/describe.h"
#include "analysis/glob.h"
#include "analysis/names.h"
#include "base/text.h"
#include "present/json.h"

static uint64_t rank_of(const struct profile_row *row, enum top_sort sort)
{
    switch (sort) {
    case TOP_SELF:
        return row->exclusive.cpu;
    case TOP_TOTAL:
        return row->inclusive.cpu;
    case TOP_CALLS:
        return row->calls;
    case TOP_MEAN:
        return profile_mean(row);
    case TOP_MEDIAN:
    case TOP_P99:
        return histogram_percentile(&row->durations, sort == TOP_P99 ? 99 : 50);
    case TOP_MAX:
        return row->durations.max;
    default:
        return 0;
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct top_row *a = left, *b = right;
    int order = larger_first(a->rank, b->rank);
    order = order ? order : larger_first(a->next_rank, b->next_rank);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : larger_first(b->function, a->function);
    return order ? order : larger_first(b->id, a->id);
}

static struct top_row *add_row(struct top_page *page, uint32_t function)
{
    struct top_row *row = ARRAY_ADD(page->rows);
    *row =
        (struct top_row){function, .name = page->interval->trace->functions.items[function].name};
    return row;
}

static void sort_from(struct top_page *page, size_t first)
{
    if (page->rows.count > first)
        qsort(page->rows.items + first, page->rows.count - first, sizeof *page->rows.items,
              compare_rows);
}

static bool passes(const char *filter, const struct trace_function *function)
{
    return strcasestr(function->name, filter) || glob_matches(filter, function->name) ||
           glob_matches(filter, function->short_name);
}

static void list_functions(struct top_page *page)
{
    const struct trace *trace = page->interval->trace;
    const struct profile *profile = &page->figures.profile;
    for (size_t i = 0; i < profile->rows.count; i++) {
        const struct profile_row *figures = &profile->rows.items[i];
        if (!passes(page->view.filter, &trace->functions.items[figures->function]))
            continue;
        struct top_row *row = add_row(page, figures->function);
        row->figures = figures;
        row->id = page->view.grouping == GROUP_THREAD ? trace->threads.items[figures->group].tid
                  : page->view.grouping == GROUP_PROCESS
                      ? trace->processes.items[figures->group].pid
                      : 0;
        row->rank = rank_of(figures, page->view.sort);
        row->next_rank = page->view.sort == TOP_NAME ? 0 : figures->inclusive.cpu;
    }
    sort_from(page, 0);
}

static void list_neighbours(struct top_page *page, bool callers)
{
    const struct edges *edges = &page->figures.edges;
    size_t first = page->rows.count;
    for (size_t i = 0; i < edges->count; i++) {
        const struct edge *edge = &edges->items[i];
        if (edge->caller == NO_FUNCTION ||
            (callers ? edge->callee : edge->caller) != page->view.focus)
            continue;
        struct top_row *row = add_row(page, callers ? edge->caller : edge->callee);
        row->edge = edge;
        row->is_caller = callers;
        row->rank = page->view.sort == TOP_NAME    ? 0
                    : page->view.sort == TOP_CALLS ? edge->calls
                                                   : edge->inclusive.cpu;
    }
    sort_from(page, first);
}

static int compare_function(const void *function, const void *row)
{
    return larger_first(((const struct profile_row *)row)->function, *(const uint32_t *)function);
}

static void list_around_focus(struct top_page *page)
{
    const struct profile *profile = &page->figures.profile;
    list_neighbours(page, true);
    add_row(page, page->view.focus);
    list_neighbours(page, false);
    for (size_t i = 0; i < page->rows.count && profile->rows.count; i++)
        page->rows.items[i].figures =
            bsearch(&page->rows.items[i].function, profile->rows.items, profile->rows.count,
                    sizeof *profile->rows.items, compare_function);
}

static struct interval_query query_of(const struct top_view *view)
{
    return (struct interval_query){view->grouping, view->frames, view->focus != NO_FUNCTION};
}

void top_page_set(struct top_page *page, const struct interval *interval,
                  const struct top_view *view)
{
    struct interval_query old = query_of(&page->view);
    page->view = *view;
    if (view->focus != NO_FUNCTION)
        page->view.grouping = GROUP_NONE;
    struct interval_query new = query_of(&page->view);
    if (page->interval != interval || old.grouping != new.grouping || old.frames != new.frames ||
        old.wants_edges != new.wants_edges) {
        interval_figures_free(&page->figures);
        page->figures = interval_measure(interval, new);
    }
    page->interval = interval;
    page->rows.count = 0;
    (view->focus == NO_FUNCTION ? list_functions : list_around_focus)(page);
}

void top_page_free(struct top_page *page)
{
    interval_figures_free(&page->figures);
    free(page->rows.items);
    *page = (struct top_page){0};
}

enum {
    NAME,
    FILE_PATH,
    LINE,
    MODULE,
    KIND,
    SELF, /* from here to LONGEST, as in enum top_sort */
    TOTAL,
    SHOWN_RATE,
    MEAN,
    MEDIAN,
    P99,
    LONGEST,
    RATE,
    CALLS,
    EXCLUSIVE,
    INCLUSIVE,
    TIMING,
    PID,
    TID,
    GROUP_NAME,
    LABEL,
    PLACE,
    COLUMN_COUNT
};

static struct number_text rate_text(double rate, bool is_estimated)
{
    struct number_text text = {"~"};
    char *at = text.text + is_estimated;
    if (rate && rate < 9.95)
        snprintf(at, sizeof text.text - 1, "%.1f", rate);
    else
        snprintf(at, sizeof text.text - 1, "%.30s", text_count((uint64_t)(rate + 0.5)).text);
    return text;
}

static void set_figures(const struct top_page *page, const struct table *table, struct cell *cells,
                        const struct profile_row *row)
{
    const struct histogram *durations = &row->durations;
    uint64_t all_ns = page->figures.profile.total.cpu;
    cells[SELF] = cell_share(row->exclusive.cpu, all_ns);
    cells[TOTAL] = cell_share(row->inclusive.cpu, all_ns);
    cells[EXCLUSIVE] = cell_duration(row->exclusive.cpu);
    cells[INCLUSIVE] = cell_duration(row->inclusive.cpu);
    cells[TIMING] = cell_text(row->is_estimated ? "estimated" : "exact");
    cells[MEAN] = cell_if(profile_mean(row), cell_duration(profile_mean(row)));
    /* It is CPU time, from samples. */
    cells[MEAN].unresolved = true;
    if (durations->count) {
        cells[MEAN] = table_time(table, profile_mean(row), 1);
        cells[MEDIAN] = table_time(table, histogram_percentile(durations, 50), 1);
        cells[P99] = table_time(table, histogram_percentile(durations, 99), 1);
        cells[LONGEST] = table_time(table, durations->max, 1);
    }
    const struct trace *trace = page->interval->trace;
    if (page->view.grouping == GROUP_PROCESS) {
        cells[PID] = cell_id(trace->processes.items[row->group].pid);
        cells[GROUP_NAME] = cell_text(trace->processes.items[row->group].name);
    } else if (page->view.grouping == GROUP_THREAD) {
        const struct trace_thread *thread = &trace->threads.items[row->group];
        cells[PID] = cell_id(trace->processes.items[thread->process].pid);
        cells[TID] = cell_id(thread->tid);
        cells[GROUP_NAME] = cell_text(thread->name);
    }
}

static void add_to_table(const struct top_page *page, struct table *table,
                         const struct top_row *row)
{
    const struct trace_function *functions = page->interval->trace->functions.items;
    const struct trace_function *function = &functions[row->function];
    const struct edge *edge = row->edge;
    bool is_counted = function_is_counted(edge ? &functions[edge->callee] : function);
    uint64_t calls = edge ? edge->calls : row->figures ? row->figures->calls : 0;
    double rate = interval_rate(page->interval, calls);
    struct number_text shown_rate = rate_text(rate, edge && edge->is_estimated);
    struct trace_function marked = *function;
    marked.is_demoted &= row->figures && row->figures->is_estimated;
    const char *arrow = !edge ? "" : row->is_caller ? "<- " : "-> ";
    struct cell cells[COLUMN_COUNT] = {
        [NAME] = cell_text(function->name),
        [FILE_PATH] = cell_text(function->file),
        [LINE] = cell_id(function->line),
        [MODULE] = cell_text(function->module),
        [KIND] = cell_text(describe_kind(function->kind)),
        [SHOWN_RATE] = cell_if(is_counted, cell_text(shown_rate.text)),
        [RATE] = cell_if(is_counted, cell_real(rate)),
        [CALLS] = cell_calls(function, calls),
        [LABEL] = cell_text(output_function(&marked, edge != NULL, arrow, "")),
        [PLACE] = cell_text(output_place(function)),
    };
    if (row->figures && !edge)
        set_figures(page, table, cells, row->figures);
    if (edge) {
        cells[SELF] = cells[MEAN] = cells[MEDIAN] = cells[P99] = cells[LONGEST] = cell_text("");
        cells[TOTAL] = cell_share(edge->inclusive.cpu, page->figures.profile.total.cpu);
    }
    table_add(table, cells, row->function == page->view.focus && !edge ? STYLE_BOLD : STYLE_PLAIN);
}

struct table top_page_table(const struct top_page *page, size_t first, size_t count)
{
    enum { FIGURE_WIDTH = 7, SHARE_WIDTH = 6 }; /* so that columns keep their places */
    struct column columns[COLUMN_COUNT] = {
        [NAME] = {"name"},
        [FILE_PATH] = {"file"},
        [LINE] = {"line"},
        [MODULE] = {"module"},
        [KIND] = {"kind"},
        [SELF] = {"share", "Self", 1},
        [TOTAL] = {"inclusive_share", "Total", 3},
        [SHOWN_RATE] = {NULL, "Calls/s", 2},
        [MEAN] = {"mean_ns", "Mean", 7},
        [MEDIAN] = {"median_ns", "Median", 5},
        [P99] = {"p99_ns", "p99", 4},
        [LONGEST] = {"max_ns", "Max", 8},
        [RATE] = {"calls_per_second"},
        [CALLS] = {"calls"},
        [EXCLUSIVE] = {"cpu_exclusive_ns"},
        [INCLUSIVE] = {"cpu_inclusive_ns"},
        [TIMING] = {"timing"},
        [LABEL] = {NULL, "Function", 0, true},
        [PLACE] = {NULL, "Source", 9, true},
    };
    if (page->view.grouping == GROUP_PROCESS) {
        columns[PID] = (struct column){"pid", "PID"};
        columns[GROUP_NAME] = (struct column){"process", "Process", 3, true};
    } else if (page->view.grouping == GROUP_THREAD) {
        columns[PID] = (struct column){"pid"};
        columns[TID] = (struct column){"tid", "TID"};
        columns[GROUP_NAME] = (struct column){"thread", "Thread", 3, true};
    }
    if (page->view.sort != TOP_NAME)
        columns[SELF + page->view.sort].drop = 0;
    if (page->view.focus != NO_FUNCTION)
        columns[TOTAL].drop = 0;
    struct table table = table_begin(&page->figures.selection, "functions", columns, COLUMN_COUNT);
    for (int i = SELF; i <= LONGEST; i++)
        table.widths[i] = i <= TOTAL ? SHARE_WIDTH : FIGURE_WIDTH;
    for (size_t i = first; i < MIN(first + count, page->rows.count); i++)
        add_to_table(page, &table, &page->rows.items[i]);
    return table;
}

char *top_page_summary(const struct top_page *page)
{
    const struct interval *interval = page->interval;
    const struct profile *profile = &page->figures.profile;
    return memory_format("At %.1f s: %s calls/s, %.0f%% CPU", (double)interval->to_ns / 1e9,
                         rate_text(interval_rate(interval, profile->calls), false).text,
                         interval_rate(interval, profile->total.cpu) / 1e7);
}

void top_page_print(const struct top_page *page, uint64_t limit, unsigned skipped)
{
    const struct interval *interval = page->interval;
    const struct trace_file *file = interval->trace->files.items;
    if (skipped)
        output_line(STYLE_DIM, "Intervals skipped, since the output was not read in time: %u.",
                    skipped);
    char *summary = top_page_summary(page);
    output_line(STYLE_BOLD, "%s", summary);
    free(summary);
    for (size_t i = 0; i < file->problems.count; i++)
        output_line(STYLE_BAD, "Incomplete: %s", file->problems.items[i]);
    if (output_format == FORMAT_JSON) {
        json_is_on_one_line = true;
        json_open(NULL, '{');
        json_count("start_ns", interval->from_ns);
        json_count("end_ns", interval->to_ns);
        json_count("skipped", skipped);
        json_count("calls", page->figures.profile.calls);
        json_count("cpu_total_ns", page->figures.profile.total.cpu);
        json_bool("complete", interval->trace->complete);
        json_texts("problems", file->problems.items, file->problems.count);
    }
    struct table table = top_page_table(page, 0, output_limit(limit, page->rows.count, 0));
    table_end(&table);
    if (output_format == FORMAT_JSON)
        json_close();
    output_gap();
}
