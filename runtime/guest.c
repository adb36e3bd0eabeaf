/* The API for a VM's own functions and code. ftrace_enter() and ftrace_exit() are in arch/. */
#include <ftrace.h>
#include <string.h>

#include "announce.h"
#include "event.h"
#include "follow.h"
#include "guests.h"
#include "log.h"
#include "loss.h"
#include "runtime.h"

/* One that the recording leaves out has no id for the program, and so is left out for good. */
static void define(struct thread *thread, void *argument)
{
    struct catalog_entry *wanted = argument;
    process_lock();
    control_seek(thread);
    const struct recording *recording = plan_in_force->recording;
    wanted->is_excluded =
        recording && recording->has_filters && recording->sink->excludes(recording, wanted);
    const struct catalog_entry *entry = guests_define(wanted);
    if (entry && !entry->is_excluded)
        wanted->id = entry->id;
    control_apply(thread);
    process_unlock();
}

OS_EXPORT ftrace_function ftrace_define(const char *name, const char *file, int line)
{
    name = name ? name : "?";
    struct catalog_entry wanted = {.line = line > 0 ? (uint32_t)line : 0,
                                   .name = name,
                                   .short_name = name,
                                   .file = file ? file : "",
                                   .module = "",
                                   .is_guest = true};
    runtime_init();
    thread_run(define, &wanted);
    return wanted.id;
}

/* A mark taken while nothing is recorded is 0, which is older than every recorded frame. */
OS_EXPORT ftrace_mark ftrace_save(void)
{
    static _Atomic uint64_t saves;
    struct thread *thread = guest_is_on ? event_logger() : NULL;
    if (!thread)
        return 0;
    ftrace_mark mark = ++saves;
    event_note(thread, NOTE_GUEST_SAVE, mark);
    return mark;
}

OS_EXPORT void ftrace_restore(ftrace_mark mark)
{
    struct thread *thread = guest_is_on ? event_logger() : NULL;
    if (!thread)
        return;
    event_note(thread, NOTE_ARGUMENT, mark);
    event_timed_note(thread, NOTE_GUEST_RESTORE, 0);
}

OS_EXPORT void ftrace_switch(const void *fiber)
{
    struct thread *thread = guest_is_on && fiber != guest_fiber ? event_logger() : NULL;
    guest_fiber = fiber;
    if (thread)
        event_fiber_switch(thread, NOTE_GUEST_SWITCH, (uintptr_t)fiber, true);
}

/* A call may resume on another thread, so these are put in order with the switches of fibers. */
static void log_yield(ftrace_function function, const void *call, bool resumes)
{
    bool is_timed = guest_is_on && function && function < EVENT_FUNCTION_LIMIT &&
                    event_policy(function) == POLICY_TIME;
    struct thread *thread = is_timed ? event_logger() : NULL;
    if (!thread)
        return;
    event_note(thread, NOTE_ARGUMENT, (uintptr_t)call);
    event_note(thread, NOTE_ARGUMENT, ++this_process->fiber_switches);
    event_timed_note(thread, NOTE_GUEST_YIELD, (uint64_t)function << 1 | resumes);
}

OS_EXPORT void ftrace_suspend(ftrace_function function)
{
    log_yield(function, NULL, false);
}

OS_EXPORT void ftrace_resume(ftrace_function function)
{
    log_yield(function, NULL, true);
}

OS_EXPORT void ftrace_suspend_call(ftrace_function function, const void *call)
{
    log_yield(function, call, false);
}

OS_EXPORT void ftrace_resume_call(ftrace_function function, const void *call)
{
    log_yield(function, call, true);
}

static void set_cost(struct thread *thread, void *cost)
{
    process_lock();
    guest_cost = *(const uint32_t *)cost;
    control_apply(thread);
    process_unlock();
}

OS_EXPORT void ftrace_guest_cost(double nanoseconds)
{
    enum { MOST_NS = 4096 };
    double within = nanoseconds > MOST_NS ? MOST_NS : nanoseconds > 0 ? nanoseconds : 0;
    runtime_init();
    thread_run(set_cost, &(uint32_t){(uint32_t)(within * 256)});
}

static void note_missed(struct thread *thread, void *unused)
{
    (void)unused;
    process_lock();
    control_seek(thread);
    loss_add(LOSS_GUEST_HOOK);
    control_apply(thread);
    process_unlock();
}

OS_EXPORT void ftrace_missed(void)
{
    runtime_init();
    if (!(loss_all() & LOSS_GUEST_HOOK))
        thread_run(note_missed, NULL);
}

struct code {
    struct blob_code range;
    const char *name;
};

static void log_code(struct thread *thread, void *argument)
{
    const struct code *code = argument;
    process_lock();
    control_seek(thread);
    const struct recording *recording = plan_in_force->recording;
    bool is_wanted = recording && recording->wants_code && announce(thread, plan_in_force);
    process_unlock();
    if (!is_wanted)
        return;
    struct blob_part parts[] = {{&code->range, sizeof code->range},
                                {code->name, strnlen(code->name, 1 << 16)}};
    log_pause(thread);
    log_blob(thread, BLOB_CODE, parts, parts[1].size ? 2 : 1);
    log_resume(thread);
}

static void note_code(const char *name, const void *address, size_t size)
{
    runtime_init();
    const struct recording *recording = plan_in_force->recording;
    if (!control_has_sought() || (recording && recording->wants_code))
        thread_run(log_code, &(struct code){{(uintptr_t)address, size}, name});
}

OS_EXPORT void ftrace_code_load(const char *name, const void *address, size_t size)
{
    if (size)
        note_code(name && *name ? name : "?", address, size);
}

OS_EXPORT void ftrace_code_unload(const void *address)
{
    note_code("", address, 0);
}
