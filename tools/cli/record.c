#include "cli/command.h"
#include "cli/input.h"
#include "cli/ranks.h"
#include "cli/recording.h"

static int mode, clock_choice;

static const struct cli_option options[] = {
    RECORDING_OPTIONS("Spend at most this share of each thread's time on timing, such as 10%. "
                      "Hot, tiny functions are then counted, and their time comes from samples"),
    {"mode", 0, OPTION_CHOICE, &mode, "trace|count",
     "Keep every call with its times (default), or only count calls, which costs far less"},
    {"clock", 0, OPTION_CHOICE, &clock_choice, "exact|sampled",
     "Read the clock at every event (default), or let the recorder read it every few "
     "microseconds, which is faster and as exact in counts and order"},
    {"sample", 0, OPTION_FLAG, &recording.settings.sample, NULL,
     "Also sample the CPU, to see code that was not built with the plugin"},
    {0},
};

static int run(text_list operands)
{
    recording.settings.counts_only = mode;
    recording.settings.sampled_clock = clock_choice;
    ranks_find_own(&recording.settings.rank, &recording.settings.output);
    struct record_result result = {0};
    recording_run("record", operands, &result);
    return result.exit_status;
}

const struct command record_command = {
    .name = "record",
    .operands = "[--] PROGRAM [ARGUMENT...]",
    .summary = "Run a program and record its calls",
    .description = "Runs PROGRAM and records it, with all its threads and descendants, into one\n"
                   "file. Exits as the program did (128+N after signal N), with 125 if recording\n"
                   "fails, and with 126 or 127 if the program cannot be run or found.\n",
    .options = options,
    .runs_a_program = true,
    .run = run,
};
