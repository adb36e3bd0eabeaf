/* The API for a VM's own functions and code. ftrace_enter() and ftrace_exit() are in arch/. */
#include <ftrace.h>
#include <string.h>

#include "catalog.h"
#include "event.h"
#include "log.h"
#include "os.h"
#include "runtime.h"

struct definition {
    const char *name, *file;
    uint32_t line;
    ftrace_function function;
};

static void define(struct thread *thread, void *argument)
{
    struct definition *definition = argument;
    process_lock();
    runtime_seek_sink();
    const struct catalog_entry *entry =
        catalog_define(definition->name, definition->file, definition->line);
    if (entry && !entry->is_excluded)
        definition->function = entry->id;
    runtime_apply(thread, runtime.is_counting);
    process_unlock();
}

OS_EXPORT ftrace_function ftrace_define(const char *name, const char *file, int line)
{
    struct definition definition = {name ? name : "?", file ? file : "",
                                    line > 0 ? (uint32_t)line : 0, 0};
    runtime_init();
    thread_run(define, &definition);
    return definition.function;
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

/* Remembered even while nothing is recorded, since a region may begin inside a coroutine. */
_Thread_local const void *guest_fiber OS_STATIC_TLS;

OS_EXPORT void ftrace_switch(const void *fiber)
{
    struct thread *thread = guest_is_on && fiber != guest_fiber ? event_logger() : NULL;
    guest_fiber = fiber;
    if (thread)
        event_switch(thread, NOTE_GUEST_SWITCH, (uintptr_t)fiber, true);
}

struct code {
    struct blob_code range;
    const char *name;
};

static void log_code(struct thread *thread, void *argument)
{
    const struct code *code = argument;
    process_lock();
    runtime_seek_sink();
    bool is_wanted = runtime.sink && runtime.sink->wants_code && catalog_announce(thread);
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
    if (!runtime.sink_was_sought || (runtime.sink && runtime.sink->wants_code))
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
