#include "cli/recording.h"

#include <string.h>

#include "base/text.h"
#include "cli/input.h"
#include "cli/layout.h"
#include "present/message.h"

static void notify(const char *message)
{
    say("%s", message);
}

struct recording_choices recording = {
    .settings = {.output = DEFAULT_TRACE, .notify = notify},
    .ring_bytes = RECORDING_NO_RING,
    .most_snapshots = TRIGGER_MOST_NOT_GIVEN,
    .budget_percent = RECORDING_NO_BUDGET,
    .guest = RECORDING_GUEST_NOT_GIVEN,
};

static void say_summary(const struct record_result *result)
{
    char samples[64] = "";
    if (recording.settings.sample || result->samples)
        sprintf(samples, " and %s samples", text_count(result->samples).text);
    say("%s call%s%s in %s, %s in %s%s", text_count(result->calls).text,
        result->calls == 1 ? "" : "s", samples, text_duration((double)result->duration_ns).text,
        text_size(result->file_size).text, recording.settings.output,
        result->complete ? "" : " (incomplete: `ftrace info` says why)");
}

static void take_budget(struct record_options *settings)
{
    if (recording.budget_percent == RECORDING_NO_BUDGET) {
        if (recording.keep.count)
            options_reject("--keep says what a budget must not demote. Add --budget, as in "
                           "--budget 10%%.");
        return;
    }
    if (!(recording.budget_percent >= 0.01 && recording.budget_percent <= 100))
        options_reject("--budget must be from 0.01%% to 100%%. To time nothing, use --mode count.");
    if (settings->counts_only || settings->sampled_clock)
        options_reject("--budget chooses which calls are timed by the exact clock, so it cannot go "
                       "with --mode count or --clock sampled.");
    settings->budget = recording.budget_percent / 100;
    settings->keep = recording.keep.items;
    settings->keep_count = recording.keep.count;
    settings->sample = true;
}

/* A list may be as pidof or pgrep prints it. */
static void take_pids(struct subjects *subjects)
{
    static const char separators[] = ", \t\r\n";
    static ARRAY(uint32_t) pids;
    for (size_t i = 0; i < recording.pids.count; i++) {
        const char *list = recording.pids.items[i], *at = list + strspn(list, separators);
        do {
            char *word = memory_text(at, strcspn(at, separators));
            uint64_t pid;
            if (!text_read_count(word, &pid) || !pid || pid > INT32_MAX)
                die("--pid takes the id of a process, or several such as 12,34, not '%s'.", list);
            size_t known = 0;
            while (known < pids.count && pids.items[known] != pid)
                known++;
            if (known == pids.count)
                *ARRAY_ADD(pids) = (uint32_t)pid;
            at += strlen(word);
            free(word);
        } while (*(at += strspn(at, separators)));
    }
    subjects->pids = pids.items;
    subjects->pid_count = pids.count;
}

static void take_subjects(const char *command, text_list operands, struct subjects *subjects)
{
    take_pids(subjects);
    if (recording.takes_all && (operands.count || subjects->pid_count))
        options_reject("--all takes every process, so name no program or pid with it.");
    if (recording.takes_all) {
        subjects->includes = subjects_everyone;
        recording.settings.sample |= !recording.settings.counts_only;
    }
    bool are_running = subjects_are_running(subjects);
    if (are_running && operands.count)
        options_reject("name a program to run or processes to attach to, not both. For several "
                       "processes, write -p 12,34.");
    if (!are_running && !operands.count)
        options_reject("name the program to run, as in `ftrace %s -- ./app`, or a process to "
                       "attach to, with -p PID.",
                       command);
    if (!are_running && subjects->duration_ns)
        options_reject(
            "--duration says when to detach, so it needs -p PID or --all. To end a program "
            "after a time, run it under `timeout`.");
}

void recording_default_to_profile(void)
{
    if (recording.budget_percent == RECORDING_NO_BUDGET)
        recording.budget_percent = RECORDING_PROFILE_BUDGET;
    if (recording.guest == RECORDING_GUEST_NOT_GIVEN)
        recording.guest = RECORDING_GUEST_AUTO;
}

bool recording_run(const char *command, text_list operands, struct record_result *result)
{
    struct record_options *settings = &recording.settings;
    take_subjects(command, operands, &settings->subjects);
    if (!recording.ring_bytes)
        options_reject("a ring of size 0 would hold nothing.");
    settings->ring_bytes = recording.ring_bytes == RECORDING_NO_RING ? 0 : recording.ring_bytes;
    if (settings->counts_only &&
        (settings->ring_bytes || settings->sample || settings->sampled_clock))
        options_reject("--mode count keeps no events or times, so it cannot go "
                       "with --ring, --sample or --clock sampled.");
    take_budget(settings);
    trigger_take(recording.triggers, recording.most_snapshots, &recording.keep, settings);
    static const char *const guests[] = {"auto", "python", "ruby", "lua", NULL};
    settings->guest = recording.guest == RECORDING_GUEST_NOT_GIVEN ? NULL : guests[recording.guest];
    char *runtime = layout_find(FTRACE_LIB_SUBDIR, FTRACE_RUNTIME);
    settings->runtime = runtime;
    settings->command = (char *const *)operands.items;
    if (settings->counts_only && recording.args.count)
        options_reject(
            "--mode count keeps no calls for --args to give values to. Drop one of them.");
    settings->args = recording.args.items;
    settings->args_count = recording.args.count;
    settings->include = recording.include.items;
    settings->include_count = recording.include.count;
    settings->exclude = recording.exclude.items;
    settings->exclude_count = recording.exclude.count;

    struct error error;
    bool is_recorded = record_run(settings, result, &error);
    if (!is_recorded)
        say("%s", error.message);
    else if (!settings->watcher)
        say_summary(result);
    if (*result->death.message)
        say("%s", result->death.message);
    free(runtime);
    trigger_free(settings);
    return is_recorded;
}
