#include <signal.h>
#include <string.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/recording.h"
#include "cli/top_viewer.h"

enum { SHORTEST_INTERVAL_NS = 50000000, DEFAULT_RING = 4 << 20, TEXT_ROWS = 20 };
/* More than `profile` has: a median needs a function to stay timed, on a thread that mostly waits.
 */
enum { DEFAULT_BUDGET = 5 };

static struct top_settings settings = {
    .view = {.frames = FRAMES_GUEST, .focus = NO_FUNCTION},
    .interval_ns = 1000000000,
    .limit = LIMIT_NOT_GIVEN,
};
static const char *filter = "";

static const struct cli_option options[] = {
    {"interval", 'i', OPTION_DURATION, &settings.interval_ns, "TIME",
     "How much time each table covers (default: 1s)"},
    {"sort", 's', OPTION_CHOICE, &settings.view.sort, TOP_SORTS,
     "The order of the rows (default: self)"},
    {"by", 0, OPTION_CHOICE, &settings.view.grouping, "function|thread|process",
     "Have a row for each function (default), or for each in each thread or process"},
    {"filter", 0, OPTION_TEXT, &filter, "TEXT",
     "Show the functions whose names hold this text, or match this glob"},
    {"frames", 0, OPTION_CHOICE, &settings.view.frames, "both|native|guest",
     "Show a VM's own functions, the program's in it (default, if there are any), or both"},
    {"limit", 'n', OPTION_NUMBER, &settings.limit, "N",
     "Print N rows of each table, or all for 0 (default: 20 in text, and all in JSON)"},
    OUTPUT_OPTIONS("text|json"),
    {"output", 'o', OPTION_TEXT, &recording.settings.output, "FILE",
     "What saved traces are named after (default: " DEFAULT_TRACE ", which gives trace.1.ftrace)"},
    {"ring", 0, OPTION_SIZE, &recording.ring_bytes, "SIZE",
     "Keep this much of the latest events, to be saved (default: 4M)"},
    RECORDING_SCOPE_OPTIONS(
        "Spend at most this share of each thread's time on timing (default: 5%)"),
    {0},
};

static int run(text_list operands)
{
    if (settings.interval_ns < SHORTEST_INTERVAL_NS)
        options_reject("--interval must be at least 50ms.");
    if (strlen(filter) >= sizeof settings.view.filter)
        options_reject("--filter may have %zu bytes at most. Shorten it with *.",
                       sizeof settings.view.filter - 1);
    memcpy(settings.view.filter, filter, strlen(filter) + 1);
    if (settings.limit == LIMIT_NOT_GIVEN)
        settings.limit = output_format == FORMAT_TEXT ? TEXT_ROWS : 0;
    if (recording.ring_bytes == RECORDING_NO_RING)
        recording.ring_bytes = DEFAULT_RING;
    if (recording.budget_percent == RECORDING_NO_BUDGET)
        recording.budget_percent = DEFAULT_BUDGET;
    recording_default_to_profile();
    /* A stopped recorder would in time hold up a process that the terminal does not stop. */
    if (!operands.count)
        signal(SIGTSTP, SIG_IGN);
    top_viewer_prepare(&settings, &recording.settings);

    struct record_result result = {0};
    recording_run("top", operands, &result);
    if (top_viewer_ending() == TOP_FAILED)
        return STATUS_RECORDER_FAILED;
    bool was_ended_by_us =
        top_viewer_ending() == TOP_USER_QUIT && result.exit_status == 128 + SIGTERM;
    return was_ended_by_us ? STATUS_OK : result.exit_status;
}

const struct command top_command = {
    .name = "top",
    .operands = "{-p PID | [--] PROGRAM [ARGUMENT...]}",
    .summary = "Watch where a running program's time goes",
    .description =
        "Records within a budget, and shows a table that is renewed every interval: each\n"
        "function's share of the CPU time, alone and with callees, its calls a second,\n"
        "and the lengths of its calls. In a terminal, ? lists the keys. With a pipe it\n"
        "prints each table, and with --format json one object a line.\n",
    .options = options,
    .runs_a_program = true,
    .run = run,
};
