#include <string.h>
#include <time.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "present/json.h"
#include "present/result.h"
#include "present/table.h"

enum { ROWS_ON_TERMINAL = 20, STACK_LINES = 40, NOTABLE_SILENCE_NS = 1000000 };

static bool quick;
static uint64_t limit = LIMIT_NOT_GIVEN;

static const struct cli_option options[] = {
    {"quick", 0, OPTION_FLAG, &quick, NULL, "Do not read the events to look for damage"},
    {"limit", 'n', OPTION_NUMBER, &limit, "N",
     "Show N rows of each table, or all for 0 (default: 20 on a terminal, else all)"},
    OUTPUT_FORMAT_OPTION,
    {0},
};

static const char *const clock_names[TRACE_CLOCKS] = {"cycles", "monotonic", "sampled"};

/* Prints and frees `value`. */
static void print_field(const char *name, char *value)
{
    enum { VALUE_COLUMN = 11 };
    char *printable = text_printable(value);
    printf("%s%-*s%s", output_style(STYLE_BOLD), VALUE_COLUMN, name, output_style(STYLE_PLAIN));
    output_wrapped(printable, VALUE_COLUMN, output_width());
    free(printable);
    free(value);
}

static char *describe_clock(const struct trace_file *file)
{
    char *source = file->clock == TRACE_CLOCK_CYCLES
                       ? memory_format("cycle counter at %.3f GHz", file->ticks_per_ns)
                       : memory_format("%s", clock_names[file->clock]);
    char *text = memory_format("%s, resolution %.1f ns; a hook costs %.1f ns", source,
                               file->resolution_ns, file->hook_ns);
    free(source);
    return text;
}

static void print_file(const struct trace_file *file)
{
    time_t seconds = (time_t)(file->started_unix_ns / 1000000000);
    struct tm *utc = gmtime(&seconds);
    char started[64] = "";
    if (utc)
        strftime(started, sizeof started, "%Y-%m-%d %H:%M:%S UTC", utc);
    print_field("File", memory_format("%s, %s, format %u", file->path, text_size(file->size).text,
                                      file->format_version));
    print_field("Command", text_shell_line(file->command.items, file->command.count));
    print_field("Recorded", memory_format("%s on %s (%s)", started, file->host, file->platform));
    if (file->rank.count)
        print_field("Rank", memory_format("%u of %u", file->rank.number, file->rank.count));
    print_field("Duration",
                memory_format("%s", text_duration((double)(file->end_ns - file->start_ns)).text));
    print_field("Ended", describe_ending(file));
    print_field("Mode", memory_format("%s%s%s", file->counts_only ? "count" : "trace",
                                      file->regions_only ? ", regions only" : "",
                                      file->ring ? ", latest events only" : ""));
    if (file->budget > 0)
        print_field("Budget", memory_format("%g%% of each thread's time", file->budget * 100));
    if (!file->counts_only)
        print_field("Clock", describe_clock(file));
    for (size_t i = 0; i < file->problems.count; i++)
        print_field("Problem", memory_format("%s", file->problems.items[i]));
    output_gap();
}

static void write_file(const struct trace_file *file)
{
    json_open(NULL, '{');
    json_text("path", file->path);
    json_count("size", file->size);
    json_count("format_version", file->format_version);
    json_texts("command", file->command.items, file->command.count);
    json_text("host", file->host);
    json_text("platform", file->platform);
    if (file->rank.count) {
        json_count("rank", file->rank.number);
        json_count("ranks", file->rank.count);
    }
    json_count("started_unix_ns", file->started_unix_ns);
    json_count("start_ns", file->start_ns);
    json_count("end_ns", file->end_ns);
    if (file->has_exit_status && file->exit_status < 0)
        json_count("signal", -(unsigned)file->exit_status);
    else if (file->has_exit_status)
        json_count("exit_status", (unsigned)file->exit_status);
    json_text("mode", file->counts_only ? "count" : "trace");
    json_bool("regions_only", file->regions_only);
    json_bool("ring", file->ring);
    json_real("budget", file->budget);
    json_bool("has_samples", file->has_samples);
    json_text("clock", clock_names[file->clock]);
    json_real("ticks_per_ns", file->ticks_per_ns);
    json_real("resolution_ns", file->resolution_ns);
    json_real("hook_ns", file->hook_ns);
    json_texts("problems", file->problems.items, file->problems.count);
    json_texts("notes", file->notes.items, file->notes.count);
    json_close();
}

static void print_totals(const struct trace *trace)
{
    uint64_t waited_ns = 0, kinds[FUNCTION_KINDS] = {0};
    for (size_t i = 0; i < trace->threads.count; i++)
        waited_ns += trace->threads.items[i].waited_ns;
    for (size_t i = 0; i < trace->functions.count; i++)
        kinds[trace->functions.items[i].kind]++;
    if (output_format == FORMAT_JSON) {
        json_open("files", '[');
        for (size_t i = 0; i < trace->files.count; i++)
            write_file(&trace->files.items[i]);
        json_close();
        json_count("calls", trace->calls);
        json_count("duration_ns", trace->duration_ns);
        json_count("waited_ns", waited_ns);
        json_count("functions", trace->functions.count);
        return;
    }
    for (size_t i = 0; i < trace->files.count; i++)
        print_file(&trace->files.items[i]);
    print_field("Complete", memory_format("%s", trace->complete ? "yes" : "no"));
    print_field("Calls", memory_format("%s", text_count(trace->calls).text));
    print_field("Functions", memory_format("%s native, %s guest and %s sampled, called or not",
                                           text_count(kinds[FUNCTION_NATIVE]).text,
                                           text_count(kinds[FUNCTION_GUEST]).text,
                                           text_count(kinds[FUNCTION_SAMPLED]).text));
    print_field("Waits", memory_format("%s for the recorder, charged to no function",
                                       text_duration((double)waited_ns).text));
}

/* Each of these three returns how many rows the limit left out. */
static size_t print_processes(const struct selection *selection)
{
    static const struct column columns[] = {
        {"pid", "Process"},        {"threads", "Threads"},
        {"calls", "Calls"},        {"ended", "Ended", 1},
        {"exit_status"},           {"signal"},
        {"name", "Name", 0, true}, {"file"},
    };
    const struct trace *trace = selection->trace;
    struct {
        uint64_t threads, calls;
    } *sums = memory_new(trace->processes.count, sizeof *sums);
    for (size_t i = 0; i < trace->threads.count; i++) {
        sums[trace->threads.items[i].process].threads++;
        sums[trace->threads.items[i].process].calls += trace->threads.items[i].calls;
    }
    struct table table = table_begin(selection, "processes", columns, COUNT_OF(columns));
    size_t shown = output_limit(limit, trace->processes.count, ROWS_ON_TERMINAL);
    for (size_t i = 0; i < shown; i++) {
        const struct trace_process *process = &trace->processes.items[i];
        char *ended = describe_process_ending(process);
        bool has_status = process->ending.how == ENDED_WITH_STATUS;
        int status = process->ending.status;
        struct cell cells[] = {cell_id(process->pid),
                               cell_count(sums[i].threads),
                               cell_count(sums[i].calls),
                               cell_text(ended),
                               cell_if(has_status && status >= 0, cell_id((unsigned)status)),
                               cell_if(has_status && status < 0, cell_id(-(unsigned)status)),
                               cell_text(process->name),
                               cell_text(trace->files.items[process->file].path)};
        table_add(&table, cells, STYLE_PLAIN);
        free(ended);
    }
    table_end(&table);
    free(sums);
    return trace->processes.count - shown;
}

static size_t print_threads(const struct selection *selection)
{
    static const struct column columns[] = {
        {"pid", "Process"},        {"tid", "Thread"},    {"calls", "Calls"},
        {"start_ns", "Start", 3},  {"end_ns", "End", 2}, {"waited_ns", "Waited", 1},
        {"name", "Name", 0, true},
    };
    const struct trace *trace = selection->trace;
    struct table table = table_begin(selection, "threads", columns, COUNT_OF(columns));
    size_t shown = output_limit(limit, trace->threads.count, ROWS_ON_TERMINAL);
    for (size_t i = 0; i < shown; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        const struct trace_process *process = &trace->processes.items[thread->process];
        bool timed = !trace->files.items[process->file].counts_only;
        struct cell cells[] = {cell_id(process->pid),
                               cell_id(thread->tid),
                               cell_count(thread->calls),
                               cell_if(timed, cell_duration(thread->start_ns)),
                               cell_if(timed, cell_duration(thread->end_ns)),
                               cell_if(timed, cell_duration(thread->waited_ns)),
                               cell_text(thread->name)};
        table_add(&table, cells, STYLE_PLAIN);
    }
    table_end(&table);
    return trace->threads.count - shown;
}

struct demotion {
    uint32_t function;
    uint64_t counted_calls, first_ns, promotions;
};

static int most_counted_first(const void *left, const void *right)
{
    const struct demotion *a = left, *b = right;
    return a->counted_calls != b->counted_calls ? larger_first(a->counted_calls, b->counted_calls)
                                                : larger_first(b->function, a->function);
}

/* The caller frees them. */
static struct demotion *find_demotions(const struct trace *trace, size_t *count)
{
    struct demotion *rows = memory_new(trace->functions.count, sizeof *rows);
    for (const struct trace_file *file = trace->files.items;
         file < trace->files.items + trace->files.count; file++) {
        for (size_t i = 0; i < file->policies.count; i++) {
            const struct trace_policy *policy = &file->policies.items[i];
            struct demotion *row = &rows[policy->function];
            row->promotions += !policy->is_counted;
            if (policy->is_counted && (!row->first_ns || policy->ns < row->first_ns))
                row->first_ns = MAX(policy->ns, 1);
        }
    }
    for (size_t t = 0; t < trace->threads.count; t++)
        for (size_t i = 0; i < trace->threads.items[t].counts.count; i++)
            rows[trace->threads.items[t].counts.items[i].function].counted_calls +=
                trace->threads.items[t].counts.items[i].calls;
    *count = 0;
    for (uint32_t i = 0; i < trace->functions.count; i++) {
        rows[i].function = i;
        if (trace->functions.items[i].is_demoted)
            rows[(*count)++] = rows[i];
    }
    qsort(rows, *count, sizeof *rows, most_counted_first);
    return rows;
}

static size_t print_demotions(const struct selection *selection)
{
    static const struct column columns[] = {
        {"name"},
        {"file"},
        {"line"},
        {"counted_calls", "Calls not timed"},
        {"demoted_ns", "From", 2},
        {"promotions", "Timed again", 3},
        {"may_hide_callers", "Hides callers", 1},
        {NULL, "Demoted function", 0, true},
    };
    size_t count;
    struct demotion *rows = find_demotions(selection->trace, &count);
    size_t shown = output_limit(limit, count, ROWS_ON_TERMINAL);
    if (count || output_format == FORMAT_JSON) {
        output_gap();
        struct table table = table_begin(selection, "demoted", columns, COUNT_OF(columns));
        for (const struct demotion *row = rows; row < rows + shown; row++) {
            const struct trace_function *function =
                &selection->trace->functions.items[row->function];
            struct cell cells[] = {cell_text(function->name),
                                   cell_text(function->file),
                                   cell_id(function->line),
                                   cell_count(row->counted_calls),
                                   cell_if(row->first_ns, cell_duration(row->first_ns)),
                                   cell_count(row->promotions),
                                   cell_bool(function->may_hide_callers),
                                   cell_text(function->name)};
            table_add(&table, cells, STYLE_PLAIN);
        }
        table_end(&table);
    }
    free(rows);
    return count - shown;
}

/* The caller frees it. */
static char *describe_fate(const struct trace *trace, const struct trace_thread *thread)
{
    const struct trace_process *process = &trace->processes.items[thread->process];
    struct process_ending ending = process->ending;
    if (ending.how == ENDED_UNKNOWN)
        return memory_format(thread->is_still_open ? "the snapshot was taken" : "it ended");
    if (ending.status < 0)
        return memory_format("it ended, killed by signal %d", -ending.status);
    return memory_format("it ended, by %s", ending.how == ENDED_BY_EXEC ? "an exec" : "an exit");
}

static void print_stack(const struct trace *trace, const struct trace_thread *thread)
{
    const uint32_t *frames = thread->open_at_end.items;
    size_t left = thread->open_at_end.count;
    output_gap();
    char *fate = describe_fate(trace, thread);
    output_line(STYLE_BOLD, "Stack of thread %u %s when %s, innermost first:", thread->tid,
                thread->name, fate);
    free(fate);
    if (thread->silent_ns >= NOTABLE_SILENCE_NS)
        output_line(STYLE_DIM, "  %s here for the last %s",
                    thread->blocked_ns > thread->silent_ns / 2 ? "Blocked" : "Running",
                    text_duration((double)thread->silent_ns).text);
    for (size_t line = 0; left && line < STACK_LINES; line++) {
        const struct trace_function *function = &trace->functions.items[frames[left - 1]];
        size_t repeats = 1;
        while (repeats < left && frames[left - 1 - repeats] == frames[left - 1])
            repeats++;
        left -= repeats;
        char *name = output_marked_name(function, 1);
        output_line(STYLE_PLAIN, repeats > 1 ? "%s  %s  (%s frames)" : "%s  %s", name,
                    output_place(function), text_count(repeats).text);
        free(name);
    }
    if (left)
        output_line(STYLE_DIM, "  and %s more, which --format json lists", text_count(left).text);
}

static void write_stack(const struct trace *trace, const struct trace_thread *thread)
{
    json_open(NULL, '{');
    json_count("pid", trace->processes.items[thread->process].pid);
    json_count("tid", thread->tid);
    json_count("silent_ns", thread->silent_ns);
    json_count("blocked_ns", thread->blocked_ns);
    json_open("stack", '[');
    for (size_t i = 0; i < thread->open_at_end.count; i++)
        json_text(NULL, trace->functions.items[thread->open_at_end.items[i]].name);
    json_close();
    json_close();
}

static size_t print_stacks(const struct trace *trace)
{
    bool json = output_format == FORMAT_JSON;
    size_t count = 0, shown = output_limit(limit, trace->threads.count, ROWS_ON_TERMINAL);
    if (json)
        json_open("stacks_at_end", '[');
    for (size_t i = 0; i < trace->threads.count; i++)
        if (trace->threads.items[i].open_at_end.count && count++ < shown)
            (json ? write_stack : print_stack)(trace, &trace->threads.items[i]);
    if (json)
        json_close();
    return count - MIN(count, shown);
}

static int run(text_list operands)
{
    struct selection selection = input_open(operands.items, operands.count, SELECT_ROWS);
    if (!quick)
        trace_verify(selection.trace);
    result_begin();
    if (output_format == FORMAT_CSV) {
        print_threads(&selection);
    } else {
        print_totals(selection.trace);
        output_gap();
        size_t left_out = print_processes(&selection);
        output_gap();
        left_out += print_threads(&selection);
        left_out += print_demotions(&selection);
        left_out += print_stacks(selection.trace);
        output_note_limit(left_out);
    }
    table_notes();
    result_end(&selection);
    input_close(&selection);
    return STATUS_OK;
}

const struct command info_command = {
    .name = "info",
    .operands = "[FILE...]",
    .summary = "Say what a trace holds",
    .description =
        "Prints how the trace was recorded, whether anything is missing, its processes\n"
        "and threads, what a budget demoted, and the stack of each thread that was\n"
        "inside a traced function at its end, or at the snapshot. CSV lists the threads.\n",
    .options = options,
    .run = run,
};
