#include "analysis/slowest.h"

#include "analysis/names.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/waits.h"
#include "present/json.h"
#include "present/message.h"
#include "present/result.h"
#include "present/table.h"
#include "present/values.h"

enum { DIFFERENCES_IN_TEXT = 6, DIFFERENCES_IN_JSON = 20, STACK_IN_TEXT = 12, CALLERS_IN_TEXT = 3 };

/* The choices of --by are the kinds of time, and then this. */
enum { BY_ELAPSED = TIME_CPU + 1 };

static uint64_t limit = 5;

static const struct cli_option options[] = {
    {"by", 0, OPTION_CHOICE, &input_selectors.time, "wall|cpu|elapsed",
     "The time to rank by (default: wall). CPU time passes over calls that were only preempted or "
     "asleep, and elapsed time adds that for which a coroutine was suspended"},
    {"limit", 'n', OPTION_NUMBER, &limit, "N", "Show N calls, or all for 0 (default: 5)"},
    OUTPUT_FORMAT_OPTION,
    {0},
};

struct listing {
    struct selection selection;
    struct slowest slowest;
    struct value_reader *values;
    bool is_demoted; /* the function is, so these are only the calls that were timed */
};

static const char *name_of(const struct listing *listing, uint32_t function)
{
    return listing->selection.trace->functions.items[function].name;
}

/* The stack's innermost `frames`, outermost first. The caller frees it. */
static char *stack_text(const struct listing *listing, const function_path *stack, size_t frames)
{
    struct bytes text = {0};
    size_t first = stack->count - MIN(frames, stack->count);
    if (first)
        bytes_print(&text, "(%s more)", text_count(first).text);
    for (size_t i = first; i < stack->count; i++) {
        const char *name = name_of(listing, stack->items[i]);
        char *shorter = output_format == FORMAT_TEXT ? output_name(name) : NULL;
        bytes_print(&text, "%s%s", i ? " > " : "", shorter ? shorter : name);
        free(shorter);
    }
    bytes_add_text(&text, "");
    return (char *)text.items;
}

static void print_json_stack(const struct listing *listing, const char *key,
                             const function_path *stack)
{
    json_open(key, '[');
    for (size_t i = 0; i < stack->count; i++)
        json_text(NULL, name_of(listing, stack->items[i]));
    json_close();
}

static void print_differences(const struct listing *listing, const struct slow_call *call)
{
    const struct column columns[] = {
        {"function"},
        {"calls", "Calls"},
        {"typical_calls", "Typical"},
        {"exclusive_ns", listing->selection.time == TIME_CPU ? "Excl CPU" : "Exclusive"},
        {"typical_exclusive_ns", "Typical"},
        {"inclusive_ns", listing->selection.time == TIME_CPU ? "Incl CPU" : "Inclusive", 1},
        {"typical_inclusive_ns"},
        {"timing"},
        {NULL, "What differs", 0, true},
    };
    size_t room = output_format == FORMAT_TEXT ? DIFFERENCES_IN_TEXT : DIFFERENCES_IN_JSON;
    struct table table = table_begin(&listing->selection, "callees", columns, COUNT_OF(columns));
    for (size_t i = 0; i < MIN(call->differences.count, room); i++) {
        const struct callee_difference *callee = &call->differences.items[i];
        bool own = callee->function == NO_FUNCTION;
        const struct trace_function *function =
            &listing->selection.trace->functions.items[own ? call->function : callee->function];
        bool counted = !own && function_is_counted(function) && !function->is_demoted;
        struct cell cells[] = {
            cell_text(own ? "(own code)" : function->name),
            cell_if(counted, cell_count((uint64_t)callee->here.calls)),
            cell_if(counted, cell_real(callee->typical.calls)),
            cell_duration((uint64_t)callee->here.exclusive_ns),
            cell_duration((uint64_t)callee->typical.exclusive_ns),
            cell_duration((uint64_t)callee->here.inclusive_ns),
            cell_duration((uint64_t)callee->typical.inclusive_ns),
            cell_text(!own && function_is_estimated(function) ? "estimated" : "exact"),
            cell_text(own ? "(own code)" : output_function(function, 0, "", "")),
        };
        table_add(&table, cells, STYLE_PLAIN);
    }
    table_end(&table);
}

static void print_json_callers(const struct listing *listing, const struct slow_call *call)
{
    json_open("callers", '[');
    for (size_t i = 0; i + 1 < call->stack.count; i++) {
        struct call_values values = value_reader_get(listing->values, call->stack_ids[i]);
        if (!values.count && !values.result)
            continue;
        json_open(NULL, '{');
        json_text("function", name_of(listing, call->stack.items[i]));
        values_json(listing->selection.trace, values);
        json_close();
    }
    json_close();
}

/* Its own, and then those of its nearest callers that have any, which may say what it was for. */
static void print_values(const struct listing *listing, const struct slow_call *call)
{
    const struct trace *trace = listing->selection.trace;
    struct bytes text = {0};
    for (size_t i = call->stack.count, shown = 0; i-- && shown < CALLERS_IN_TEXT;) {
        struct call_values values = value_reader_get(listing->values, call->stack_ids[i]);
        bool is_own = i + 1 == call->stack.count;
        text.count = 0;
        values_add_list(&text, trace, values);
        if (values.count && is_own) {
            output_line(STYLE_PLAIN, "Values: %s", text.items);
        } else if (values.count) {
            char *name = output_name(name_of(listing, call->stack.items[i]));
            output_line(STYLE_PLAIN, "Under %s: %s", name, text.items);
            free(name);
            shown++;
        }
        if (values.result && is_own) {
            text.count = 0;
            value_add_quoted(&text, trace, values.result);
            output_line(STYLE_PLAIN, "Result: %s", text.items);
        }
    }
    free(text.items);
}

static void print_text(const struct listing *listing, const struct slow_call *call)
{
    const struct trace_thread *thread = &listing->selection.trace->threads.items[call->thread];
    uint64_t off_cpu = call->duration.wall - MIN(call->duration.cpu, call->duration.wall);
    bool unresolved = (double)call->duration.wall < selection_resolution_ns(&listing->selection);
    output_gap();
    output_line(STYLE_BOLD, "%s %s of thread %u %s: %s wall, %s CPU%s",
                listing->is_demoted ? "Timed call" : "Call", text_count(call->ordinal).text,
                thread->tid, thread->name, text_duration((double)call->duration.wall).text,
                text_duration((double)call->duration.cpu).text,
                call->unfinished ? " (it never returned)"
                : unresolved     ? " (below the clock's resolution)"
                : off_cpu > call->duration.wall / 2 && listing->selection.time == TIME_WALL
                    ? " (mostly asleep, blocked or preempted)"
                    : "");
    if (call->away_ns)
        output_line(STYLE_PLAIN, "Elapsed, with the time for which it was suspended: %s",
                    text_duration((double)(call->duration.wall + call->away_ns)).text);
    char *stack = stack_text(listing, &call->stack, STACK_IN_TEXT);
    output_line(STYLE_PLAIN, "Stack: %s", stack);
    free(stack);
    print_values(listing, call);
    waits_print_in_call(&listing->selection, call->id, call->start_ns, call->end_ns,
                        call->duration);
    output_line(STYLE_PLAIN, "Window: --thread %u --from %.9fs --to %.9fs", thread->tid,
                (double)call->start_ns / 1e9, (double)(call->end_ns + 1) / 1e9);
    if (slowest_time(&listing->slowest, call) <= listing->slowest.median_ns)
        return;
    if (call->has_culprit) {
        char *name =
            output_marked_name(&listing->selection.trace->functions.items[call->culprit], 0);
        output_line(STYLE_PLAIN, "Most of the extra time is in %s.", name);
        free(name);
    }
    if (call->path.count > 1) {
        char *path = stack_text(listing, &call->path, STACK_IN_TEXT);
        output_line(STYLE_PLAIN, "Path: %s", path);
        free(path);
    }
    print_differences(listing, call);
}

/* JSON is written as the rows of CSV are, and then gains the two lists. */
static void print_data(const struct listing *listing)
{
    bool json = output_format == FORMAT_JSON;
    const struct column columns[] = {
        {"function"},
        {"ordinal"},
        {"duration_ns"},
        {"cpu_ns"},
        {"start_ns"},
        {"end_ns"},
        {"pid"},
        {"tid"},
        {"thread"},
        {"unfinished"},
        {json ? NULL : "stack"},
        {"elapsed_ns"},
        {"args"},
        {"result"},
    };
    const struct trace *trace = listing->selection.trace;
    struct table table = table_begin(&listing->selection, "calls", columns,
                                     COUNT_OF(columns) - VALUE_COLUMNS + values_columns(trace));
    struct bytes texts = {0};
    for (size_t i = 0; i < listing->slowest.calls.count; i++) {
        const struct slow_call *call = &listing->slowest.calls.items[i];
        const struct trace_thread *thread = &trace->threads.items[call->thread];
        char *stack = stack_text(listing, &call->stack, json ? 0 : SIZE_MAX);
        struct cell cells[] = {
            cell_text(name_of(listing, call->function)),
            cell_if(!listing->is_demoted, cell_count(call->ordinal)),
            cell_duration(call->duration.wall),
            cell_duration(call->duration.cpu),
            cell_duration(call->start_ns),
            cell_duration(call->end_ns),
            cell_id(trace->processes.items[thread->process].pid),
            cell_id(thread->tid),
            cell_text(thread->name),
            cell_bool(call->unfinished),
            cell_text(stack),
            cell_duration(call->duration.wall + call->away_ns),
            {0},
            {0},
        };
        struct call_values values = value_reader_get(listing->values, call->id);
        values_cells(cells + COUNT_OF(cells) - VALUE_COLUMNS, &texts, trace, values);
        if (json) {
            table_open_object(&table, cells);
            values_json(trace, values);
            if (trace->has_values)
                print_json_callers(listing, call);
            print_json_stack(listing, "stack", &call->stack);
            print_json_stack(listing, "path", &call->path);
            if (call->has_culprit)
                json_text("culprit", name_of(listing, call->culprit));
            waits_print_in_call(&listing->selection, call->id, call->start_ns, call->end_ns,
                                call->duration);
            print_differences(listing, call);
            json_close();
        } else {
            table_add(&table, cells, STYLE_PLAIN);
        }
        free(stack);
    }
    table_end(&table);
    free(texts.items);
    if (json) {
        json_count("total_calls", listing->slowest.candidates);
        json_count("median_ns", listing->slowest.median_ns);
        json_text("timing", listing->is_demoted ? "estimated" : "exact");
    }
}

static uint32_t find_function(const struct trace *trace, const char *name)
{
    struct names names = names_index(trace);
    struct error error;
    uint32_t function;
    if (!names_find(&names, name, &function, &error))
        die("%s", error.message);
    names_free(&names);
    if (!function_is_counted(&trace->functions.items[function]))
        die("the trace has no single calls of '%s': it was %s.", name,
            trace->functions.items[function].excluded ? "left out of the recording"
                                                      : "only sampled");
    return function;
}

static int run(text_list operands)
{
    if (!operands.count)
        options_reject("name a function, as in `ftrace slowest %s parse`.", DEFAULT_TRACE);
    const char *name = operands.items[operands.count - 1];
    bool by_elapsed = input_selectors.time == BY_ELAPSED;
    if (input_selectors.time == TIME_NOT_GIVEN || by_elapsed)
        input_selectors.time = TIME_WALL;
    struct listing listing = {.selection =
                                  input_open(operands.items, operands.count - 1, SELECT_ROWS)};
    /* A hung call may be older than a ring's counts, where other figures begin. */
    listing.selection.options.from_ns = input_selectors.from_ns;
    input_need_events(&listing.selection, "finding a slow call");
    uint32_t function = find_function(listing.selection.trace, name);
    input_need_match(listing.selection.shown[function]);
    listing.is_demoted = listing.selection.trace->functions.items[function].is_demoted;
    listing.slowest =
        slowest_find(&listing.selection, function, limit ? limit : SIZE_MAX, by_elapsed);
    input_need_match(listing.slowest.candidates);
    slowest_explain(&listing.slowest, &listing.selection);
    slowest_number(&listing.slowest, &listing.selection);
    listing.values = value_reader_open(listing.selection.trace);

    result_begin();
    if (output_format != FORMAT_TEXT) {
        print_data(&listing);
    } else if (!listing.slowest.candidates) {
        output_line(STYLE_PLAIN, "The trace has no %s of %s.",
                    listing.is_demoted ? "timed call" : "call", name_of(&listing, function));
    } else {
        output_line(STYLE_PLAIN, "%s of %s: %s. Median %s time: %s.",
                    listing.is_demoted ? "Timed calls" : "Calls", name_of(&listing, function),
                    text_count(listing.slowest.candidates).text,
                    by_elapsed                           ? "elapsed"
                    : listing.selection.time == TIME_CPU ? "CPU"
                                                         : "wall",
                    text_duration((double)listing.slowest.median_ns).text);
        for (size_t i = 0; i < listing.slowest.calls.count; i++)
            print_text(&listing, &listing.slowest.calls.items[i]);
    }
    table_notes();
    if (listing.is_demoted && output_format == FORMAT_TEXT)
        output_note("The other calls of %s were only counted, and a slower one may be among them. "
                    "Run slowest on a timed caller, or record with --keep.",
                    name_of(&listing, function));
    result_end(&listing.selection);
    value_reader_close(listing.values);
    slowest_free(&listing.slowest);
    input_close(&listing.selection);
    return STATUS_OK;
}

const struct command slowest_command = {
    .name = "slowest",
    .operands = "[FILE...] FUNCTION",
    .summary = "Find a function's slowest calls, and what set them apart",
    .description =
        "Prints the slowest single calls of FUNCTION: which call of its thread each was,\n"
        "its stack and times, and the callees that differ from those of a typical call.\n\n"
        "  ftrace slowest trace.ftrace handle_request --by cpu\n",
    .options = options,
    .takes_selectors = true,
    .run = run,
};
