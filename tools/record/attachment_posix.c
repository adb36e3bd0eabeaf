#include "record/attachment.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "record/advice.h"
#include "record/attach/host_ids.h"
#include "record/attach/keeper.h"
#include "record/attach/openings.h"
#include "record/attach/rights.h"
#include "record/attach/tasks.h"
#include "record/clocks.h"

enum { LISTEN_EVERY_NS = 10 * MILLISECOND };

struct attachment {
    struct record_options options;
    struct shared *shared;
    ARRAY(char *) command;
    bool samples_all;
    ARRAY(char *) early_notes;
    struct keeper keeper;

    struct attachment_parts parts;
    struct host_ids ids;
    struct openings *openings;
    size_t processes;
    uint64_t started_ns, listened_ns;
    bool is_leaving, has_left;
};

static void read_command(struct attachment *attachment)
{
    const struct subjects *subjects = &attachment->options.subjects;
    char path[32], *word = NULL;
    uint32_t pid = subjects->pid_count ? subjects->pids[0] : 0;
    snprintf(path, sizeof path, "/proc/%u/cmdline", pid);
    FILE *file = fopen(path, "re");
    for (size_t room = 0; file && getdelim(&word, &room, 0, file) > 0;)
        if (*word) /* a server that sets its title leaves a row of zeros */
            *ARRAY_ADD(attachment->command) = memory_format("%s", word);
    free(word);
    if (file)
        fclose(file);
    if (!attachment->command.count)
        *ARRAY_ADD(attachment->command) =
            memory_format("%s", pid ? tasks_look(pid).name : "all processes");
    attachment->options.command = ARRAY_RESERVE(attachment->command, attachment->command.count + 1);
}

/* A process needs most of its address space for itself. Sampling takes descriptors of ours for
 * each of its threads. */
static void fit_limits(const struct subjects *subjects, struct shared *shared)
{
    struct rlimit limit;
    for (size_t i = 0; i < subjects->pid_count; i++)
        if (prlimit((pid_t)subjects->pids[i], RLIMIT_AS, NULL, &limit) == 0)
            shared->pool_chunks = MIN(shared->pool_chunks, shared_chunks_within(limit.rlim_cur));
    shared->session->pool_chunks = shared->pool_chunks;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static bool await_readiness(struct attachment *attachment, struct error *error)
{
    struct keeper_news news;
    while (keeper_listen(&attachment->keeper, true, &news) && news.what != KEEPER_IS_READY) {
        if (news.what == KEEPER_PROBLEM)
            return fail(error, "%s", news.text);
        if (news.what == KEEPER_HAS_GONE)
            return keeper_close(&attachment->keeper) == SIGSYS
                       ? fail(error, "cannot attach: " RIGHTS_OWN_SANDBOX)
                       : fail(error, "cannot attach: ftrace's helper process was killed.");
        if (news.what == KEEPER_NOTE)
            *ARRAY_ADD(attachment->early_notes) = memory_format("%s", news.text);
        if (news.what == KEEPER_FOUND_NO_SITES)
            attachment->options.sample |= !attachment->options.counts_only;
    }
    attachment->shared->session->wants_code = attachment->options.sample;
    return true;
}

struct attachment *attachment_open(const struct record_options *options, struct shared *shared,
                                   struct error *error)
{
    if (options->guest && strcmp(options->guest, "auto") != 0) {
        fail(error,
             "the adapter for --guest %s is loaded as the interpreter starts, so it cannot go with "
             "-p. Run the interpreter under ftrace.",
             options->guest);
        return NULL;
    }
    struct attachment *attachment = memory_new(1, sizeof *attachment);
    *attachment = (struct attachment){*options, shared, .samples_all = options->sample};
    attachment->ids.shared = shared;
    read_command(attachment);
    fit_limits(&options->subjects, shared);
    if (keeper_open(&attachment->keeper, options, shared, error) &&
        await_readiness(attachment, error))
        return attachment;
    attachment_close(attachment);
    return NULL;
}

const struct record_options *attachment_options(const struct attachment *attachment)
{
    return &attachment->options;
}

static void note(const struct attachment *attachment, const char *sentence)
{
    writer_note(attachment->parts.writer, sentence);
    attachment->options.notify(sentence);
}

void attachment_begin(struct attachment *attachment, const struct attachment_parts *parts)
{
    attachment->parts = *parts;
    attachment->openings = openings_new(&attachment->options, parts->writer, parts->clock);
    for (size_t i = 0; i < attachment->early_notes.count; i++)
        note(attachment, attachment->early_notes.items[i]);
    keeper_let_go_on(&attachment->keeper);
}

void attachment_take_blob(struct attachment *attachment, const struct ingest_event *event,
                          enum blob type, const uint8_t *bytes, size_t size)
{
    if (type != BLOB_THREAD) {
        openings_take_blob(attachment->openings, event, type, bytes, size);
        return;
    }
    struct blob_thread ids = host_ids_find(&attachment->ids, event->owner, event->thread);
    continued_set_ids(event->stream, ids.pid, ids.tid);
    openings_name_process(attachment->openings, ids.pid, ids.process);
}

void attachment_forget_process(struct attachment *attachment, uint32_t process)
{
    host_ids_forget(&attachment->ids, process);
    openings_forget(attachment->openings, process);
}

static void take_process(struct attachment *attachment, const struct keeper_news *news)
{
    const struct attachment_parts *parts = &attachment->parts;
    bool has_sites = news->what == KEEPER_HOLDS;
    attachment->processes++;
    if (has_sites) {
        drain_catch_up(parts->drain); /* for its names */
        openings_meet(attachment->openings, news->pid);
    }
    if (parts->sampler && !news->is_child && (attachment->samples_all || !has_sites))
        sampler_add(parts->sampler, news->pid);
}

static void say_started(struct attachment *attachment)
{
    const struct record_options *options = &attachment->options;
    attachment->started_ns = clocks_ns(CLOCK_BOOTTIME);
    const char *hint = options->subjects.duration_ns ? "" : " Press Ctrl-C to stop.";
    if (options->watcher || !attachment->processes)
        return;
    if (options->subjects.pid_count == 1)
        advice_say(options, "attached to %s (pid %u).%s", basename(options->command[0]),
                   options->subjects.pids[0], hint);
    else
        advice_say(options, "attached to %zu processes.%s", attachment->processes, hint);
}

static void take_news(struct attachment *attachment, const struct keeper_news *news)
{
    switch (news->what) {
    case KEEPER_HOLDS:
    case KEEPER_FOUND_NO_SITES:
        take_process(attachment, news);
        break;
    case KEEPER_IS_READY:
        if (attachment->parts.sampler)
            sampler_flush(attachment->parts.sampler); /* by when it has begun on each */
        openings_begin(attachment->openings);
        keeper_let_go_on(&attachment->keeper);
        break;
    case KEEPER_HAS_STARTED:
        say_started(attachment);
        break;
    case KEEPER_NOTE:
        note(attachment, news->text);
        break;
    case KEEPER_PROBLEM:
        writer_problem(attachment->parts.writer, news->text);
        break;
    case KEEPER_HAS_LEFT:
        attachment->has_left = true;
        break;
    case KEEPER_HAS_GONE:
        if (!attachment->has_left)
            writer_problem(attachment->parts.writer,
                           "ftrace's helper process was killed, so some sites may still be on. "
                           "Attaching again restores them.");
        attachment->has_left = true;
    }
}

bool attachment_poll(struct attachment *attachment, bool wants_end)
{
    uint64_t now = clocks_ns(CLOCK_BOOTTIME), duration = attachment->options.subjects.duration_ns;
    wants_end |= attachment->started_ns && duration && now - attachment->started_ns >= duration;
    wants_end |= attachment->shared->is_closed;
    if (wants_end && !attachment->is_leaving) {
        attachment->is_leaving = true;
        drain_catch_up(attachment->parts.drain);
        openings_find_still_threads(attachment->openings);
        keeper_dismiss(&attachment->keeper);
    }
    if (attachment->started_ns && !attachment->is_leaving &&
        now - attachment->listened_ns < LISTEN_EVERY_NS)
        return false;
    attachment->listened_ns = now;
    struct keeper_news news;
    while (!attachment->has_left && keeper_listen(&attachment->keeper, false, &news))
        take_news(attachment, &news);
    if (attachment->has_left) {
        drain_catch_up(attachment->parts.drain);
        openings_add_still_threads(attachment->openings, drain_ingest(attachment->parts.drain));
    }
    return attachment->has_left;
}

void attachment_close(struct attachment *attachment)
{
    if (!attachment)
        return;
    keeper_close(&attachment->keeper);
    host_ids_free(&attachment->ids);
    openings_free(attachment->openings);
    for (size_t i = 0; i < attachment->command.count; i++)
        free(attachment->command.items[i]);
    for (size_t i = 0; i < attachment->early_notes.count; i++)
        free(attachment->early_notes.items[i]);
    free(attachment->command.items);
    free(attachment->early_notes.items);
    free(attachment);
}
