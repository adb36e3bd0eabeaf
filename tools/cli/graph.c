#include "analysis/edges.h"
#include "analysis/profile.h"
#include "base/search.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "present/result.h"
#include "present/table.h"

enum { FUNCTIONS_ON_TERMINAL = 10 };

static uint64_t limit = LIMIT_NOT_GIVEN;

static const struct cli_option options[] = {
    {"limit", 'n', OPTION_NUMBER, &limit, "N",
     "Show N functions, or N edges in JSON and CSV; all for 0 (default: 10 on a terminal, else "
     "all)"},
    OUTPUT_FORMAT_OPTION,
    {0},
};

/* An edge, in a list that is sorted by `owner` and then longest first. */
struct entry {
    uint32_t owner;
    uint64_t time;
    const struct edge *edge;
};

typedef ARRAY(struct entry) entry_list;

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = larger_first(b->owner, a->owner);
    order = order ? order : larger_first(a->time, b->time);
    return order ? order : (a->edge > b->edge) - (a->edge < b->edge);
}

enum owner { OWNER_NONE, OWNER_CALLER, OWNER_CALLEE };

static entry_list list_edges(const struct selection *selection, const struct edges *edges,
                             enum owner owner)
{
    entry_list list = {0};
    ARRAY_RESERVE(list, edges->count);
    for (const struct edge *edge = edges->items; edge < edges->items + edges->count; edge++)
        if (edge->caller != NO_FUNCTION &&
            (selection->shown[edge->caller] || selection->shown[edge->callee]))
            *ARRAY_ADD(list) = (struct entry){owner == OWNER_CALLER   ? edge->caller
                                              : owner == OWNER_CALLEE ? edge->callee
                                                                      : 0,
                                              times_get(edge->inclusive, selection->time), edge};
    qsort(list.items, list.count, sizeof *list.items, compare_entries);
    return list;
}

static void print_edges(const struct selection *selection, const struct edges *edges)
{
    static const struct column columns[] = {
        {"caller"},      {"callee"},      {"calls"},       {"inclusive_ns"}, {"cpu_inclusive_ns"},
        {"caller_file"}, {"caller_line"}, {"callee_file"}, {"callee_line"},  {"estimated"},
    };
    entry_list list = list_edges(selection, edges, OWNER_NONE);
    struct table table = table_begin(selection, "edges", columns, COUNT_OF(columns));
    for (size_t i = 0; i < output_limit(limit, list.count, 0); i++) {
        const struct edge *edge = list.items[i].edge;
        const struct trace_function *caller = &selection->trace->functions.items[edge->caller];
        const struct trace_function *callee = &selection->trace->functions.items[edge->callee];
        struct cell cells[] = {
            cell_text(caller->name),
            cell_text(callee->name),
            cell_calls(callee, edge->calls),
            cell_duration(edge->inclusive.wall),
            cell_duration(edge->inclusive.cpu),
            cell_text(caller->file),
            cell_id(caller->line),
            cell_text(callee->file),
            cell_id(callee->line),
            cell_bool(edge->is_estimated),
        };
        table_add(&table, cells, STYLE_PLAIN);
    }
    table_end(&table);
    free(list.items);
}

/* Adds the callers or the callees of `function`, which owns a stretch of `list`. */
static void add_neighbours(struct table *table, const struct trace *trace, entry_list list,
                           uint32_t function, bool callers)
{
    struct entry first = {.owner = function, .time = UINT64_MAX};
    size_t at = search_before(&first, list.items, list.count, sizeof first, compare_entries);
    for (; at < list.count && list.items[at].owner == function; at++) {
        const struct edge *edge = list.items[at].edge;
        const struct trace_function *other =
            &trace->functions.items[callers ? edge->caller : edge->callee];
        const struct trace_function *callee = &trace->functions.items[edge->callee];
        uint64_t timed_calls = callee->is_demoted ? 0 : edge->calls;
        struct cell cells[] = {
            cell_path_calls(callee, edge->calls, edge->is_estimated),
            table_time(table, edge->inclusive.wall, timed_calls),
            table_cpu_time(table, edge->inclusive, timed_calls),
            cell_text(""),
            cell_text(output_function(other, 1, callers ? "<- " : "-> ", "")),
            cell_text(output_place(other)),
        };
        table_add(table, cells, STYLE_PLAIN);
    }
}

static void print_functions(const struct selection *selection, const struct edges *edges)
{
    const struct column columns[] = {
        {.title = "Calls"},
        {.title = "Inclusive"},
        {.title = "Incl CPU", .drop = 1},
        {.title = selection->time == TIME_CPU ? "Excl CPU" : "Exclusive", .drop = 2},
        {.title = "<- caller, function, -> callee", .is_text = true},
        {.title = "Source", .drop = 3, .is_text = true},
    };
    struct profile profile = profile_build(selection, GROUP_NONE);
    entry_list callers = list_edges(selection, edges, OWNER_CALLEE);
    entry_list callees = list_edges(selection, edges, OWNER_CALLER);
    size_t count = profile.rows.count, shown = output_limit(limit, count, FUNCTIONS_ON_TERMINAL);
    profile_sort_by_inclusive(&profile, selection->time);

    result_begin();
    struct table table = table_begin(selection, NULL, columns, COUNT_OF(columns));
    for (size_t i = 0; i < shown; i++) {
        const struct profile_row *row = &profile.rows.items[i];
        const struct trace_function *function = &selection->trace->functions.items[row->function];
        table_add_heading(&table, "");
        add_neighbours(&table, selection->trace, callers, row->function, true);
        uint64_t timed_calls = row->is_estimated ? 0 : row->calls;
        struct cell cells[] = {
            cell_if(!row->has_unknown_calls, cell_calls(function, row->calls)),
            table_time(&table, row->inclusive.wall, timed_calls),
            table_cpu_time(&table, row->inclusive, timed_calls),
            table_time(&table, times_get(row->exclusive, selection->time), timed_calls),
            cell_text(output_function(function, 0, "", "")),
            cell_text(output_place(function)),
        };
        table_add(&table, cells, STYLE_BOLD);
        add_neighbours(&table, selection->trace, callees, row->function, false);
    }
    table_end(&table);
    if (shown < count)
        output_note("Functions not shown: %s. --function picks some, and --limit 0 shows all.",
                    text_count(count - shown).text);
    table_notes();
    free(callers.items);
    free(callees.items);
    profile_free(&profile);
}

static int run(text_list operands)
{
    struct selection selection = input_open(operands.items, operands.count, SELECT_ROWS);
    input_need_events(&selection, "a call graph");
    struct edges edges = edges_build(&selection);
    bool found = false;
    for (size_t i = 0; i < edges.count; i++)
        found |= selection.shown[edges.items[i].callee];
    input_need_match(found);
    if (output_format == FORMAT_TEXT) {
        print_functions(&selection, &edges);
    } else {
        result_begin();
        print_edges(&selection, &edges);
    }
    result_end(&selection);
    free(edges.items);
    input_close(&selection);
    return STATUS_OK;
}

const struct command graph_command = {
    .name = "graph",
    .operands = "[FILE...]",
    .summary = "Show each function's callers and callees",
    .description =
        "Prints each function with its callers above and its callees below, and the calls\n"
        "and time along each edge. JSON and CSV list the edges.\n\n"
        "  ftrace graph --function parse\n",
    .options = options,
    .takes_selectors = true,
    .run = run,
};
