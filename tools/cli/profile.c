#include <sys/stat.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/ranks.h"
#include "cli/recording.h"
#include "cli/report.h"
#include "present/output.h"
#include "present/system.h"

static uint64_t limit = 25;
static int grouping;

static const struct cli_option options[] = {
    RECORDING_OPTIONS(RECORDING_PROFILE_BUDGET_HELP),
    {"limit", 'n', OPTION_NUMBER, &limit, "N", "Show this many functions (default: 25; 0 for all)"},
    {"by", 0, OPTION_CHOICE, &grouping, "function|thread|process",
     "Print one profile (default), or rank the threads or processes and print one for each"},
    OUTPUT_FORMAT_OPTION,
    {0},
};

static bool has_guest_calls(const char *path)
{
    struct trace *trace = input_open_trace(&path, 1);
    struct selection selection;
    struct error error;
    bool has_calls = false;
    if (input_select(&selection, trace, SELECT_FRAMES, &error)) {
        has_calls = selection_has_calls(&selection);
        selection_free(&selection);
    }
    trace_close(trace);
    return has_calls;
}

/* A script's functions come first, each with the time of the VM's code that it ran. */
static void print_profile(const char *path)
{
    input_selectors.frames = FRAMES_GUEST;
    if (output_format == FORMAT_TEXT && has_guest_calls(path)) {
        report_print(path, limit, grouping);
        output_gap();
        output_line(STYLE_BOLD, "With the VM's own code, which `ftrace tree` shows beneath each:");
    }
    input_selectors.frames = FRAMES_BOTH;
    report_print(path, limit, grouping);
}

static int run(text_list operands)
{
    recording_default_to_profile();
    ranks_find_own(&recording.settings.rank, &recording.settings.output);
    const char *path = recording.settings.output;
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        options_reject("the profile is read back from the trace, so %s must be a regular file.",
                       path);
    struct record_result result = {0};
    if (recording_run("profile", operands, &result) && !recording.settings.rank.number) {
        system_prepare_output();
        print_profile(path);
    }
    return result.exit_status;
}

const struct command profile_command = {
    .name = "profile",
    .operands = "[--] PROGRAM [ARGUMENT...]",
    .summary = "Run a program and print where its time went",
    .description =
        "Records PROGRAM within a budget, keeps the trace, and prints the profile. Every\n"
        "call is counted. Hot, tiny functions and code that was not built with the plugin\n"
        "get their time from samples, and the rest is timed call by call. Exits as\n"
        "`ftrace record` does.\n",
    .options = options,
    .runs_a_program = true,
    .run = run,
};
