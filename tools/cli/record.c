#include "record/record.h"

#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/layout.h"
#include "present/message.h"

#define NO_RING UINT64_MAX

static struct record_options settings = {.output = DEFAULT_TRACE};
static uint64_t ring_bytes = NO_RING;
static int mode, clock_choice;
static text_list include, exclude;

static const struct cli_option options[] = {
    {"output", 'o', OPTION_TEXT, &settings.output, "FILE",
     "Where to write (default: " DEFAULT_TRACE ")"},
    {"mode", 0, OPTION_CHOICE, &mode, "trace|count",
     "Keep every call with its times (default), or only count calls, which costs far less"},
    {"clock", 0, OPTION_CHOICE, &clock_choice, "exact|sampled",
     "Read the clock at every event (default), or let the recorder read it every few "
     "microseconds, which is faster and as exact in counts and order"},
    {"include", 0, OPTION_LIST, &include, "GLOB", "Record only these functions; may be repeated"},
    {"exclude", 0, OPTION_LIST, &exclude, "GLOB", "Do not record these functions; may be repeated"},
    {"paused", 0, OPTION_FLAG, &settings.paused, NULL,
     "Record only the regions that the program marks. SIGUSR2, sent to ftrace, turns recording on "
     "and off"},
    {"ring", 0, OPTION_SIZE, &ring_bytes, "SIZE",
     "Keep only the latest events, in this much memory, such as 64M. They are written at the end, "
     "by ftrace_snapshot(), and when ftrace gets SIGUSR1"},
    {"sample", 0, OPTION_FLAG, &settings.sample, NULL,
     "Also sample the CPU, to see code that was not built with the plugin"},
    {0},
};

static void notify(const char *message)
{
    say("%s", message);
}

static void say_summary(const struct record_result *result)
{
    char samples[64] = "";
    if (settings.sample)
        sprintf(samples, " and %s samples", text_count(result->samples).text);
    say("%s call%s%s in %s, %s in %s%s", text_count(result->calls).text,
        result->calls == 1 ? "" : "s", samples, text_duration((double)result->duration_ns).text,
        text_size(result->file_size).text, settings.output,
        result->complete ? "" : " (incomplete: `ftrace info` says why)");
}

static int run(text_list operands)
{
    if (!operands.count)
        options_reject("name the program to run, as in `ftrace record -- ./app`.");
    if (!ring_bytes)
        options_reject("a ring of size 0 would hold nothing.");
    settings.ring_bytes = ring_bytes == NO_RING ? 0 : ring_bytes;
    settings.counts_only = mode;
    settings.sampled_clock = clock_choice;
    if (settings.counts_only && (settings.ring_bytes || settings.sample || settings.sampled_clock))
        options_reject("--mode count keeps no events or times, so it cannot go "
                       "with --ring, --sample or --clock sampled.");
    char *runtime = layout_find(FTRACE_LIB_SUBDIR, "libftrace.so");
    settings.runtime = runtime;
    settings.command = (char *const *)operands.items;
    settings.include = include.items;
    settings.include_count = include.count;
    settings.exclude = exclude.items;
    settings.exclude_count = exclude.count;
    settings.notify = notify;

    struct record_result result = {0};
    struct error error;
    if (record_run(&settings, &result, &error))
        say_summary(&result);
    else
        say("%s", error.message);
    free(runtime);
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
