/* What the commands that record have in common. */
#ifndef FTRACE_CLI_RECORDING_H
#define FTRACE_CLI_RECORDING_H

#include "cli/options.h"
#include "cli/trigger.h"
#include "record/record.h"

#define RECORDING_NO_RING UINT64_MAX
#define RECORDING_NO_BUDGET (-1.0)
#define RECORDING_GUESTS "auto|python|ruby|lua|none"
enum { RECORDING_GUEST_NOT_GIVEN = -1, RECORDING_GUEST_AUTO };

/* Enough for about 20,000 timed calls a second, and too little to bend the profile. */
#define RECORDING_PROFILE_BUDGET 1
#define RECORDING_PROFILE_BUDGET_HELP \
    "Spend at most this share of each thread's time on timing (default: 1%)"

/* Where the options are stored. */
struct recording_choices {
    struct record_options settings;
    uint64_t ring_bytes, most_snapshots;
    text_list triggers;
    double budget_percent;
    int guest; /* an index into RECORDING_GUESTS */
    text_list include, exclude, keep, args, pids;
    bool takes_all;
};
extern struct recording_choices recording;

/* clang-format off */
#define RECORDING_PID_OPTION                                                                       \
    {"pid", 'p', OPTION_LIST, &recording.pids, "PID",                                              \
     "Attach to this running process, and leave it running afterwards; may be repeated, or be a "  \
     "list such as 12,34"}
#define RECORDING_SCOPE_OPTIONS(budget_help)                                                       \
    RECORDING_PID_OPTION,                                                                          \
    {"all", 'a', OPTION_FLAG, &recording.takes_all, NULL,                                          \
     "Attach to every process that you may see, now or later: exact calls where there are sites, " \
     "and samples of all"},                                                                        \
    {"duration", 0, OPTION_DURATION, &recording.settings.subjects.duration_ns, "TIME",             \
     "Detach after this long, such as 10s (default: at Ctrl-C, or when the processes end)"},       \
    {"budget", 0, OPTION_PERCENT, &recording.budget_percent, "SHARE", budget_help},                \
    {"keep", 0, OPTION_LIST, &recording.keep, "GLOB",                                              \
     "Time every call of these functions, whatever that costs; may be repeated"},                  \
    {"args", 0, OPTION_LIST, &recording.args, "GLOB",                                              \
     "Keep the parameters and results of these functions, if built with "                          \
     "-fplugin-arg-ftrace-args; may be repeated. The trace may then hold secrets"},                \
    {"include", 0, OPTION_LIST, &recording.include, "GLOB",                                        \
     "Record only these functions; may be repeated"},                                              \
    {"exclude", 0, OPTION_LIST, &recording.exclude, "GLOB",                                        \
     "Do not record these functions; may be repeated"},                                            \
    {"libcalls", 0, OPTION_GLOBS, &recording.settings.libcalls, "GLOB",                            \
     "Also record calls into libraries that were built without the plugin: all, or those that "    \
     "match; may be repeated, or be a list such as malloc,pthread_*"},                             \
    {"guest", 0, OPTION_CHOICE, &recording.guest, RECORDING_GUESTS,                                \
     "Trace the functions of scripts too, in stock interpreters of any kind or of this one "       \
     "(default: auto, but none for `record`)"}
#define RECORDING_OPTIONS(budget_help)                                                             \
    {"output", 'o', OPTION_TEXT, &recording.settings.output, "FILE",                               \
     "Where to write the trace (default: " DEFAULT_TRACE ")"},                                     \
    RECORDING_SCOPE_OPTIONS(budget_help),                                                          \
    {"paused", 0, OPTION_FLAG, &recording.settings.paused, NULL,                                   \
     "Record only the regions that the program marks. SIGUSR2, sent to ftrace, turns recording on "\
     "and off"},                                                                                   \
    {"trigger", 0, OPTION_LIST, &recording.triggers, "'NAME > TIME'",                              \
     "With --ring, write a snapshot around each call that lasts longer, as in 'handle > 50ms'; "   \
     "may be repeated"},                                                                           \
    {"max-snapshots", 0, OPTION_NUMBER, &recording.most_snapshots, "N",                            \
     "With --ring, write at most N snapshots for triggers, and N for crashes (default: 10)"},      \
    {"ring", 0, OPTION_SIZE, &recording.ring_bytes, "SIZE",                                        \
     "Keep only the latest events, in this much memory, such as 64M. They are written at the end, "\
     "by ftrace_snapshot(), and when ftrace gets SIGUSR1"}
/* clang-format on */

/* For the commands that show a profile: a budget and scripts' functions, unless told otherwise. */
void recording_default_to_profile(void);
/* Checks the options, records the program and says what came of it. False if there is no trace. */
bool recording_run(const char *command, text_list operands, struct record_result *result);

#endif
