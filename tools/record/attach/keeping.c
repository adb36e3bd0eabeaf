#include "record/attach/keeping.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>

#include "record/attach/kin.h"
#include "record/attach/rights.h"
#include "record/clocks.h"

enum {
    LOOK_EVERY_NS = 10 * MILLISECOND,
    REST = 20, /* times as long as a look took, at least */
    /* For a thread to be somewhere safe: in a process that was asked for, and in any other. */
    PATIENCE_MS = 10000,
    BRIEF_PATIENCE_MS = 500,
    SETTLING_PATIENCE_MS = 2, /* it is looked at afresh each time, since it loads more */
};

struct keeping {
    int socket;
    const struct record_options *options;
    const struct shared *shared;
    struct kin kin;
};

static void tell(const struct keeping *keeping, struct keeper_news *news)
{
    send(keeping->socket, news, offsetof(struct keeper_news, text) + strlen(news->text) + 1,
         MSG_NOSIGNAL);
}

__attribute__((format(printf, 3, 4))) static void say(const struct keeping *keeping,
                                                      bool is_problem, const char *format, ...)
{
    struct keeper_news news = {.what = is_problem ? KEEPER_PROBLEM : KEEPER_NOTE};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(news.text, sizeof news.text, format, arguments);
    va_end(arguments);
    tell(keeping, &news);
}

/* False if we are dismissed instead. */
static bool await_recorder(const struct keeping *keeping)
{
    tell(keeping, &(struct keeper_news){.what = KEEPER_IS_READY});
    return recv(keeping->socket, &(char){0}, 1, 0) == 1;
}

static void say_refusal(const struct keeping *keeping, const struct relative *relative,
                        const char *why)
{
    if (*why && !*relative->task.name)
        say(keeping, true, "cannot attach to process %u: %s", relative->pid, why);
    else if (*why)
        say(keeping, !keeping->options->subjects.includes, "cannot attach to %s (pid %u): %s",
            relative->task.name, relative->pid, why);
}

static void begin_visit(const struct keeping *keeping, struct relative *relative,
                        uint64_t patience_ms)
{
    visit_free(&relative->visit);
    relative->visit = (struct visit){relative->pid, keeping->shared, keeping->options->runtime,
                                     .patience_ns = patience_ms * MILLISECOND};
}

/* False if it must be in the recording, and cannot be. */
static bool offer(const struct keeping *keeping, struct relative *relative)
{
    bool is_settling = clocks_ns(CLOCK_MONOTONIC) < relative->settled_ns;
    if (!is_settling)
        relative->settled_ns = 0;
    begin_visit(keeping, relative,
                is_settling           ? SETTLING_PATIENCE_MS
                : relative->was_named ? PATIENCE_MS
                                      : BRIEF_PATIENCE_MS);
    struct visit *visit = &relative->visit;
    const char *name = relative->task.name;
    const char *instead = keeping->options->counts_only ? "has no calls to count" : "is sampled";
    if (!rights_check_access(relative->pid, &visit->error)) {
        if (relative->was_named)
            say_refusal(keeping, relative, visit->error.message);
        relative->stage = KIN_DONE_WITH;
        return !relative->was_named;
    }
    if (!program_has_sites(tasks_any_alive(relative->pid))) {
        if (relative->was_named && relative->stage == KIN_NEW && !relative->is_late)
            say(keeping, false, "%s (pid %u) was not built with the plugin, so it %s.", name,
                relative->pid, instead);
        relative->stage = relative->stage == KIN_NEW ? KIN_PLAIN : relative->stage;
        return true;
    }
    if (visit_offer(visit)) {
        relative->stage = KIN_OFFERED;
        relative->settled_ns = 0;
        visit->patience_ns = (uint64_t)PATIENCE_MS * MILLISECOND;
        return true;
    }
    relative->stage = relative->stage == KIN_NEW ? KIN_PLAIN : relative->stage;
    if (is_settling)
        return true;
    if (visit->failure == VISIT_LACKS_LOADER)
        say(keeping, false, "%s (pid %u) %s, since %s", name, relative->pid, instead,
            visit->error.message);
    else if (!procfs_may_hold(relative->pid, keeping->shared->id))
        say_refusal(keeping, relative, visit->error.message);
    return visit->failure == VISIT_LACKS_LOADER || !relative->was_named;
}

/* Of those that have been offered to. False if we are dismissed meanwhile. */
static bool bring_in(const struct keeping *keeping)
{
    const struct kin *kin = &keeping->kin;
    bool has_news = false;
    for (size_t i = 0; i < kin->all.count; i++) {
        struct relative *relative = kin->all.items[i];
        bool is_held = relative->stage == KIN_OFFERED && visit_join(&relative->visit);
        if (relative->stage == KIN_OFFERED && !is_held)
            say_refusal(keeping, relative, relative->visit.error.message);
        if (is_held || (relative->stage == KIN_PLAIN && !relative->is_child)) {
            tell(keeping, &(struct keeper_news){is_held ? KEEPER_HOLDS : KEEPER_FOUND_NO_SITES,
                                                relative->pid, .is_child = relative->is_child});
            has_news = relative->is_child = true; /* whatever it becomes is sampled already */
        }
        relative->stage = is_held ? KIN_HELD : KIN_DONE_WITH;
    }
    if (has_news && !await_recorder(keeping))
        return false;
    for (size_t i = 0; i < kin->all.count; i++) {
        struct relative *relative = kin->all.items[i];
        if (relative->stage != KIN_HELD)
            continue;
        relative->stage = KIN_DONE_WITH;
        if (!visit_start(&relative->visit))
            say_refusal(keeping, relative, relative->visit.error.message);
        else if (relative->is_late && !relative->visit.was_awaited)
            say(keeping, false,
                "%s was started during the recording, and attached to a moment later. Its calls "
                "until then are missing.",
                relative->task.name);
        visit_free(&relative->visit);
    }
    return true;
}

/* Returns when dismissed, or when nothing is left to record. */
static void follow(struct keeping *keeping)
{
    struct kin *kin = &keeping->kin;
    for (uint64_t rest_ns = LOOK_EVERY_NS; poll(&(struct pollfd){keeping->socket, POLLIN, 0}, 1,
                                                (int)(rest_ns / MILLISECOND)) == 0;) {
        uint64_t began = clocks_ns(CLOCK_THREAD_CPUTIME_ID);
        kin_update(kin);
        rest_ns = MAX(LOOK_EVERY_NS, REST * (clocks_ns(CLOCK_THREAD_CPUTIME_ID) - began));
        for (size_t i = 0; i < kin->all.count; i++) {
            struct relative *relative = kin->all.items[i];
            if ((relative->stage == KIN_NEW || relative->settled_ns) &&
                !procfs_may_hold(relative->pid, keeping->shared->id))
                offer(keeping, relative);
        }
        if (!bring_in(keeping) || (!kin->all.count && !keeping->options->subjects.includes))
            return;
    }
}

/* A process may fork up to the moment that it leaves. */
static void leave(struct keeping *keeping)
{
    struct kin *kin = &keeping->kin;
    for (bool has_any = true; has_any;) {
        has_any = false;
        kin_update(kin);
        for (size_t i = 0; i < kin->all.count; i++) {
            struct relative *relative = kin->all.items[i];
            if (relative->stage == KIN_LEFT || !procfs_may_hold(relative->pid, keeping->shared->id))
                continue;
            has_any = true;
            relative->stage = KIN_LEFT;
            begin_visit(keeping, relative, PATIENCE_MS);
            if (!visit_leave(&relative->visit) && *relative->visit.error.message)
                say(keeping, true, "%s (pid %u) may have sites on until it is next attached to: %s",
                    relative->task.name, relative->pid, relative->visit.error.message);
            visit_free(&relative->visit);
        }
    }
}

void keeping_run(int socket, const struct record_options *options, const struct shared *shared)
{
    struct keeping keeping = {socket, options, .shared = shared};
    struct kin *kin = &keeping.kin;
    kin_begin(kin, &options->subjects, shared);
    for (size_t i = 0; i < kin->all.count; i++) {
        struct relative *relative = kin->all.items[i];
        if (!offer(&keeping, relative)) {
            say_refusal(&keeping, relative, "it has ended."); /* unless another cause came first */
            return;
        }
        if (relative->stage == KIN_PLAIN)
            tell(&keeping, &(struct keeper_news){KEEPER_FOUND_NO_SITES, .pid = relative->pid});
    }
    if (await_recorder(&keeping) && bring_in(&keeping)) {
        tell(&keeping, &(struct keeper_news){.what = KEEPER_HAS_STARTED});
        follow(&keeping);
    }
    leave(&keeping);
    tell(&keeping, &(struct keeper_news){.what = KEEPER_HAS_LEFT});
}
