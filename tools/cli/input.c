#include "cli/input.h"

#include "cli/ranks.h"
#include "ingest/raw_file.h"
#include "present/message.h"
#include "present/progress.h"

struct selectors input_selectors = {.time = TIME_NOT_GIVEN};

const struct cli_option input_selector_options[] = {
    {"function", 'f', OPTION_LIST, &input_selectors.functions, "GLOB", "Show only these functions"},
    {"file", 0, OPTION_LIST, &input_selectors.files, "GLOB",
     "Show only the functions of these source files"},
    {"under", 0, OPTION_LIST, &input_selectors.under, "GLOB",
     "Keep only these functions' calls, and all that they call"},
    {"where", 0, OPTION_LIST, &input_selectors.where, "CONDITION",
     "Keep only the calls with such values, as in 'size > 4096', and what they call"},
    {"hide", 0, OPTION_LIST, &input_selectors.hidden, "GLOB",
     "Leave these functions out, and give their own time to their callers"},
    {"exclude", 0, OPTION_LIST, &input_selectors.hidden, "GLOB", NULL},
    {"frames", 0, OPTION_CHOICE, &input_selectors.frames, "both|native|guest",
     "Keep a VM's own functions, the program's in it, or both (default)"},
    {"thread", 't', OPTION_LIST, &input_selectors.threads, "ID|GLOB", "Keep only these threads"},
    {"process", 0, OPTION_LIST, &input_selectors.processes, "ID|GLOB", "Keep only these processes"},
    {"from", 0, OPTION_DURATION, &input_selectors.from_ns, "TIME",
     "Start this long after the recording did, such as 1.5s"},
    {"to", 0, OPTION_DURATION, &input_selectors.to_ns, "TIME", "End at this time"},
    {"min-duration", 0, OPTION_DURATION, &input_selectors.min_duration_ns, "TIME",
     "Hide calls shorter than this, such as 10us"},
    {"depth", 'd', OPTION_NUMBER, &input_selectors.depth, "N", "Hide calls more than N deep"},
    {"time", 0, OPTION_CHOICE, &input_selectors.time, "wall|cpu",
     "The time to sort, prune and draw by (default: wall, or cpu if the trace has samples)"},
    {"raw", 0, OPTION_FLAG, &input_selectors.raw, NULL, "Leave the cost of the hooks in the times"},
    {0},
};

text_list input_paths(const char *const *paths, size_t count)
{
    static text_list found;
    if (!count && !found.count)
        found = ranks_find_files(DEFAULT_TRACE);
    return count ? (text_list){(const char **)paths, count, count} : found;
}

struct trace *input_open_trace(const char *const *paths, size_t count)
{
    text_list files = input_paths(paths, count);
    struct error error;
    struct trace *trace = trace_open_with(files.items, files.count, &raw_file_converter, &error);
    if (!trace)
        die("%s", error.message);
    return trace;
}

bool input_select(struct selection *selection, struct trace *trace, enum selection_use use,
                  struct error *error)
{
    bool selected = selection_init(selection, trace, &input_selectors, use, error);
    selection->options.progress = progress_show;
    return selected;
}

struct selection input_open(const char *const *paths, size_t count, enum selection_use use)
{
    struct selection selection;
    struct error error;
    if (!input_select(&selection, input_open_trace(paths, count), use, &error))
        die("%s", error.message);
    return selection;
}

bool input_has_selectors(void)
{
    const struct selectors *given = &input_selectors;
    return given->functions.count || given->files.count || given->hidden.count ||
           given->under.count || given->where.count || given->threads.count ||
           given->processes.count || given->from_ns || given->to_ns || given->min_duration_ns ||
           given->frames;
}

void input_need_match(bool found)
{
    if (!found && input_has_selectors())
        die("no call in the trace matches the selectors. Widen them, or leave one out.");
}

void input_need_events(const struct selection *selection, const char *what)
{
    for (size_t i = 0; i < selection->trace->files.count; i++)
        if (selection->trace->files.items[i].counts_only)
            die("%s holds only counts, and %s needs every call. Record it without --mode count.",
                selection->trace->files.items[i].path, what);
}

void input_close(struct selection *selection)
{
    struct trace *trace = selection->trace;
    progress_clear();
    bool explained = trace->complete;
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = &trace->files.items[i];
        for (size_t p = 0; p < file->problems.count; p++)
            say("%s is incomplete: %s", file->path, file->problems.items[p]);
        explained |= file->problems.count > 0;
    }
    if (!explained)
        say("the trace is incomplete: part of it is damaged.");
    if (!trace->functions.count)
        say("the trace is empty: nothing that ran was built with the plugin, sampled or hooked by "
            "an adapter.\nRebuild with $(ftrace flags), record a script with --guest auto, or use "
            "`ftrace profile`.");
    selection_free(selection);
    trace_close(trace);
}
