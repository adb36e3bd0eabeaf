/* The API for recording part of a run. */
#include <ftrace.h>

#include "catalog.h"
#include "log.h"
#include "os.h"
#include "runtime.h"

static void tell_sampler(struct thread *thread)
{
    const struct sink *sink = runtime.sink;
    if (!sink || !sink->wants_code || !sink->starts_paused || !catalog_announce(thread))
        return;
    uint8_t is_open = runtime.regions != 0;
    log_pause(thread);
    log_blob(thread, BLOB_REGION, &(struct blob_part){&is_open, 1}, 1);
    log_resume(thread);
}

static void change_regions(struct thread *thread, void *argument)
{
    bool is_start = *(const bool *)argument;
    process_lock();
    runtime_seek_sink();
    static bool has_tried_default;
    if (is_start && !runtime.sink && !has_tried_default && os_may_write_files() &&
        !os_setting("FTRACE_OUTPUT")) {
        has_tried_default = true;
        runtime_use_sink(file_sink_open("trace.ftrace", true));
    }
    if (is_start || runtime.regions)
        runtime.regions += is_start ? 1 : -1;
    runtime_apply(thread, runtime.is_counting);
    runtime_refresh_locked(thread);
    tell_sampler(thread);
    process_unlock();
}

OS_EXPORT void ftrace_start(void)
{
    runtime_init();
    thread_run(change_regions, &(bool){true});
}

OS_EXPORT void ftrace_stop(void)
{
    thread_run(change_regions, &(bool){false});
}

struct snapshot {
    const char *path;
    bool is_written;
};

static void take_snapshot(struct thread *thread, void *argument)
{
    struct snapshot *snapshot = argument;
    char path[4096];
    process_lock();
    runtime_seek_sink();
    bool can_ask = runtime.sink && runtime.sink->await_reply && catalog_announce(thread);
    process_unlock();
    if (!can_ask || !os_absolute_path(snapshot->path, path, sizeof path))
        return;
    log_pause(thread);
    runtime.sink->expect_reply(thread);
    struct blob_part part = blob_text(path);
    log_blob(thread, BLOB_SNAPSHOT, &part, 1);
    snapshot->is_written = !thread->has_failed && runtime.sink->await_reply(thread);
    thread->has_waited = true;
    log_resume(thread);
}

OS_EXPORT int ftrace_snapshot(const char *path)
{
    struct snapshot snapshot = {path, false};
    runtime_init();
    if (path)
        thread_run(take_snapshot, &snapshot);
    return snapshot.is_written ? 0 : -1;
}
