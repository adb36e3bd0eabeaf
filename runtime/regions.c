/* The API for recording part of a run. */
#include <ftrace.h>

#include "announce.h"
#include "follow.h"
#include "log.h"
#include "runtime.h"

static void tell_sampler(struct thread *thread)
{
    const struct recording *recording = plan_in_force->recording;
    if (!recording || !recording->wants_code || !recording->starts_paused ||
        !announce(thread, plan_in_force))
        return;
    uint8_t is_open = wishes.regions != 0;
    log_pause(thread);
    log_blob(thread, BLOB_REGION, &(struct blob_part){&is_open, 1}, 1);
    log_resume(thread);
}

static void change_regions(struct thread *thread, void *argument)
{
    bool is_start = *(const bool *)argument;
    process_lock();
    control_seek(thread);
    static bool has_tried_default;
    if (is_start && !control_has_had_recording() && !has_tried_default && os_may_write_files() &&
        !os_setting("FTRACE_OUTPUT")) {
        has_tried_default = true;
        control_attach(thread, recording_open_file("trace.ftrace", true));
    }
    if (is_start || wishes.regions)
        wishes.regions += is_start ? 1 : -1;
    control_apply(thread);
    follow_plan_locked(thread);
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
    process_lock();
    control_seek(thread);
    const struct recording *recording = plan_in_force->recording;
    bool can_ask = recording && recording->sink->write_snapshot && announce(thread, plan_in_force);
    process_unlock();
    if (!can_ask)
        return;
    log_pause(thread);
    snapshot->is_written = recording->sink->write_snapshot(thread, snapshot->path);
    thread->stream.has_waited = true;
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
