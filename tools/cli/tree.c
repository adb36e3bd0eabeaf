#include "analysis/tree.h"

#include "analysis/describe.h"
#include "cli/command.h"
#include "cli/input.h"
#include "present/result.h"
#include "present/table.h"

enum { BOTTOM_UP_DEPTH = 8 };
#define TEXT_MIN_SHARE 0.5

static bool bottom_up, fold_recursion;
static double min_share = -1;

static const struct cli_option options[] = {
    {"bottom-up", 'b', OPTION_FLAG, &bottom_up, NULL,
     "Start from where the time is spent, and show the callers beneath, to --depth levels "
     "(default: 8)"},
    {"fold-recursion", 'r', OPTION_FLAG, &fold_recursion, NULL,
     "Merge a recursive call into the outer call of its function"},
    {"min-share", 0, OPTION_PERCENT, &min_share, "PERCENT",
     "Leave out branches with less of the time than this (default: 0.5% in text, else 0)"},
    OUTPUT_FORMAT_OPTION,
    {0},
};

static struct table begin_table(const struct selection *selection)
{
    bool by_cpu = selection->time == TIME_CPU;
    /* Bottom-up, a node's time is the exclusive time of the function at the top of its branch. */
    const struct column columns[] = {
        {"id"},
        {"parent"},
        {"depth"},
        {"name"},
        {"file"},
        {"line"},
        {"kind"},
        {"share", selection->trace->has_samples ? "CPU share" : "Share"},
        {bottom_up ? "exclusive_ns" : "inclusive_ns", bottom_up ? "Exclusive" : "Inclusive",
         by_cpu ? 2 : 0},
        {bottom_up ? NULL : "exclusive_ns", bottom_up ? NULL : "Exclusive", by_cpu ? 3 : 1},
        {bottom_up ? "cpu_exclusive_ns" : "cpu_inclusive_ns", bottom_up ? "Excl CPU" : "Incl CPU",
         by_cpu ? 0 : 2},
        {bottom_up ? NULL : "cpu_exclusive_ns", by_cpu && !bottom_up ? "Excl CPU" : NULL, 1},
        {"calls", "Calls"},
        {"estimated"},
        {"timing"},
        {NULL, "Function", 0, true},
    };
    return table_begin(selection, "nodes", columns, COUNT_OF(columns));
}

/* Returns whether any branch was under `min_ns`. */
static bool print_tree(const struct selection *selection, const struct tree *tree, uint64_t min_ns)
{
    const struct trace_function *functions = selection->trace->functions.items;
    enum time_kind share_time = selection_share_time(selection);
    uint64_t total = times_get(tree->items->inclusive, share_time), printed = 0;
    uint32_t *ids = memory_new(tree->count, sizeof *ids); /* the same however the work was split */
    const struct trace_function *top = functions;
    bool pruned = false, shown = true;
    struct table table = begin_table(selection);
    for (uint32_t at = 0; (at = tree_next(tree, at, shown));) {
        const struct tree_node *node = &tree->items[at];
        const struct trace_function *function = &functions[node->function];
        shown = times_get(node->inclusive, selection->time) >= min_ns;
        pruned |= !shown;
        if (!shown)
            continue;
        if (!bottom_up || !node->parent)
            top = function;
        ids[at] = (uint32_t)++printed;
        uint64_t timed_calls = top->is_demoted ? 0 : node->calls;
        const char *arrow = bottom_up && node->parent ? "<- " : "";
        struct cell cells[] = {
            cell_id(ids[at]),
            cell_if(node->parent, cell_id(ids[node->parent])),
            cell_id(node->depth - 1),
            cell_text(function->name),
            cell_text(function->file),
            cell_id(function->line),
            cell_text(describe_kind(function->kind)),
            cell_share(times_get(node->inclusive, share_time), total),
            table_time(&table, node->inclusive.wall, timed_calls),
            table_time(&table, node->exclusive.wall, timed_calls),
            table_cpu_time(&table, node->inclusive, timed_calls),
            table_cpu_time(&table, node->exclusive, timed_calls),
            cell_path_calls(top, node->calls, node->is_estimated),
            cell_bool(node->is_estimated),
            cell_text(function_is_estimated(top) ? "estimated" : "exact"),
            cell_text(output_function(function, node->depth - 1, arrow, "")),
        };
        table_add(&table, cells, STYLE_PLAIN);
    }
    table_end(&table);
    free(ids);
    return pruned;
}

static int run(text_list operands)
{
    uint32_t levels = BOTTOM_UP_DEPTH;
    if (bottom_up && input_selectors.depth) {
        levels = (uint32_t)MIN(input_selectors.depth, UINT32_MAX);
        input_selectors.depth = 0;
    }
    if (min_share > 100)
        options_reject("no branch has more than 100%% of the time.");
    if (min_share < 0)
        min_share = output_format == FORMAT_TEXT ? TEXT_MIN_SHARE : 0;
    struct selection selection =
        input_open(operands.items, operands.count, bottom_up ? SELECT_ROWS : SELECT_FRAMES);
    input_need_events(&selection, "a call tree");
    struct tree tree = tree_build(&selection, fold_recursion);
    if (bottom_up) {
        struct tree inverted = tree_invert(&tree, &selection, levels);
        free(tree.items);
        tree = inverted;
    }
    input_need_match(tree.count > 1);

    uint64_t min_ns =
        (uint64_t)((double)times_get(tree.items->inclusive, selection.time) * min_share / 100);
    result_begin();
    if (print_tree(&selection, &tree, min_ns))
        output_note("Branches under %g%% are left out. --min-share 0 shows all.", min_share);
    table_notes();
    result_end(&selection);
    free(tree.items);
    input_close(&selection);
    return STATUS_OK;
}

const struct command tree_command = {
    .name = "tree",
    .operands = "[FILE...]",
    .summary = "Show the calling-context tree, top-down or bottom-up",
    .description = "Prints one line for each distinct stack, with its calls and times.\n\n"
                   "  ftrace tree --under parse --fold-recursion\n"
                   "  ftrace tree --bottom-up --function grow\n",
    .options = options,
    .takes_selectors = true,
    .run = run,
};
