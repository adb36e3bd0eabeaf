#include <inttypes.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "present/json.h"
#include "present/result.h"
#include "present/system.h"
#include "present/table.h"
#include "present/values.h"

static const struct cli_option options[] = {OUTPUT_FORMAT_OPTION, {0}};

struct printer {
    const struct selection *selection;
    struct table table; /* for JSON and CSV */
    struct value_reader *values;
    struct bytes texts; /* of a row of CSV */
    bool started;
    uint32_t thread;
    /* In text, the newest call is held back: if it calls nothing, one line shows all of it. */
    bool holding;
    bool has_unresolved;
};

static void start(struct printer *printer)
{
    static const struct column columns[] = {
        {"event"},       {"time_ns"}, {"pid"},  {"tid"},  {"depth"},  {"function"},
        {"duration_ns"}, {"cpu_ns"},  {"mark"}, {"args"}, {"result"},
    };
    printer->started = true;
    printer->thread = UINT32_MAX;
    if (output_format == FORMAT_TEXT) {
        printf("%s%14s  %8s  %8s  Function%s\n", output_style(STYLE_BOLD), "Time (s)", "Wall",
               "CPU", output_style(STYLE_PLAIN));
    } else {
        result_begin();
        printer->table = table_begin(printer->selection, "events", columns,
                                     COUNT_OF(columns) - VALUE_COLUMNS +
                                         values_columns(printer->selection->trace));
    }
}

static const char *entry_mark(const struct call *call)
{
    return call->flags & CALL_ESTIMATED && !call->id ? "estimated"
           : call->flags & CALL_CONTINUED            ? "continued"
                                                     : "";
}

static const char *exit_mark(const struct call *call)
{
    return call->flags & CALL_ESTIMATED    ? (call->id ? "demoted" : "")
           : call->flags & CALL_UNFINISHED ? "unfinished"
           : call->flags & CALL_UNWOUND    ? "unwound"
           : call->flags & CALL_SUSPENDED  ? "suspended"
                                           : "";
}

/* A result or a wait is shown where the call ends. */
static struct call_values values_of(struct printer *printer, const struct call *call, bool closes)
{
    struct call_values values = value_reader_get(printer->values, call->id);
    if (!closes || call->flags & CALL_SUSPENDED)
        values = (struct call_values){values.items, .count = values.count};
    return values;
}

static void write_event(struct printer *printer, const struct call *call, bool leaving)
{
    if (!printer->started)
        start(printer);
    const struct trace *trace = printer->selection->trace;
    const struct trace_thread *thread = &trace->threads.items[call->thread];
    struct call_values values = values_of(printer, call, leaving);
    struct cell cells[] = {
        cell_text(leaving ? "leave" : "enter"),
        cell_duration(leaving ? call->end_ns : call->start_ns),
        cell_id(trace->processes.items[thread->process].pid),
        cell_id(thread->tid),
        cell_id(call->depth),
        cell_text(trace->functions.items[call->function].name),
        cell_if(leaving, cell_duration(call->inclusive.wall)),
        cell_if(leaving, cell_duration(call->inclusive.cpu)),
        cell_text(leaving ? exit_mark(call) : entry_mark(call)),
        {0},
        {0},
    };
    values_cells(cells + COUNT_OF(cells) - VALUE_COLUMNS, &printer->texts, trace, values);
    if (output_format == FORMAT_JSON) {
        table_open_object(&printer->table, cells);
        values_json(trace, values);
        json_close();
    } else {
        table_add(&printer->table, cells, STYLE_PLAIN);
    }
    output_check();
}

static void data_enter(void *context, struct call *call)
{
    write_event(context, call, false);
}

static void data_leave(void *context, struct call *call)
{
    write_event(context, call, true);
}

static void print_line(struct printer *printer, const struct call *call, bool opens, bool closes)
{
    enum { NUMBERS_WIDTH = 36 };
    uint64_t time = opens ? call->start_ns : call->end_ns;
    char wall[40] = "", after[48];
    if (closes) {
        bool unresolved = (double)call->inclusive.wall < printer->table.resolution_ns;
        sprintf(wall, "%s%s", unresolved ? "~" : "",
                text_duration((double)call->inclusive.wall).text);
        printer->has_unresolved |= unresolved;
    }
    const char *first = opens ? entry_mark(call) : "", *second = closes ? exit_mark(call) : "";
    sprintf(after, *first || *second ? "%s  (%s%s%s)" : "%s", closes ? "" : " {", first,
            *first && *second ? ", " : "", second);
    const struct trace *trace = printer->selection->trace;
    struct call_values values = values_of(printer, call, closes);
    values.count = opens ? values.count : 0;
    bool has_values = values.count || values.result || values.wait;
    char *label =
        text_printable(output_function(&trace->functions.items[call->function], call->depth,
                                       opens ? "" : "} ", has_values ? "" : after));
    size_t width = MAX(output_width() - NUMBERS_WIDTH, 8);
    char *fitted =
        has_values ? values_fit(label, trace, values, after, width) : output_fit(label, width);
    printf("%4" PRIu64 ".%09" PRIu64 "  %8s  %8s  %s\n", time / 1000000000, time % 1000000000, wall,
           closes ? text_duration((double)call->inclusive.cpu).text : "", fitted);
    free(fitted);
    free(label);
    output_check();
}

static void text_enter(void *context, struct call *call)
{
    struct printer *printer = context;
    if (!printer->started)
        start(printer);
    if (printer->holding)
        print_line(printer, call->caller, true, false);
    printer->holding = true;
    if (printer->thread == call->thread)
        return;
    printer->thread = call->thread;
    const struct trace *trace = printer->selection->trace;
    const struct trace_thread *thread = &trace->threads.items[call->thread];
    const struct trace_process *process = &trace->processes.items[thread->process];
    output_gap();
    output_line(STYLE_BOLD, "Thread %u %s, in process %u %s", thread->tid, thread->name,
                process->pid, process->name);
}

static void text_leave(void *context, struct call *call)
{
    struct printer *printer = context;
    print_line(printer, call, printer->holding, true);
    printer->holding = false;
}

static int run(text_list operands)
{
    static const struct replay_consumer text = {text_enter, text_leave},
                                        data = {data_enter, data_leave};
    struct selection selection = input_open(operands.items, operands.count, SELECT_FRAMES);
    input_need_events(&selection, "a timeline");
    if (!system_is_file(stdout)) /* the bar would land among the lines, or on a pager */
        selection.options.progress = NULL;
    struct printer printer = {&selection,
                              .table.resolution_ns = selection_resolution_ns(&selection),
                              .values = value_reader_open(selection.trace)};
    selection_replay(&selection, output_format == FORMAT_TEXT ? &text : &data, &printer);
    input_need_match(printer.started);
    if (!printer.started)
        start(&printer);
    if (output_format != FORMAT_TEXT)
        table_end(&printer.table);
    if (printer.has_unresolved)
        output_note("~ marks calls shorter than the clock's resolution, %s.",
                    text_duration(MAX(printer.table.resolution_ns, 1)).text);
    result_end(&selection);
    value_reader_close(printer.values);
    free(printer.texts.items);
    input_close(&selection);
    return STATUS_OK;
}

const struct command replay_command = {
    .name = "replay",
    .operands = "[FILE...]",
    .summary = "Show every call in order",
    .description =
        "Prints the nested timeline, thread by thread. Timestamps are as the clock gave\n"
        "them, and suit --from and --to; durations leave out the cost of tracing.\n\n"
        "  ftrace replay --under parse --depth 3\n"
        "  ftrace replay --from 1.5s --to 1.6s --min-duration 20us\n",
    .options = options,
    .takes_selectors = true,
    .run = run,
};
