#include "record/watch.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/scratch.h"

bool watch_open_target(struct target *target, const char *path, struct error *error)
{
    *target = (struct target){.path = path, .file = scratch_open()};
    return target->file || fail(error, "cannot make a temporary file: %s.", strerror(errno));
}

static void begin_slice(struct watch *watch, uint64_t from_ns)
{
    watch->slice = (struct record_slice){.file = scratch_open(), .from_ns = from_ns};
    if (watch->slice.file) {
        writer_begin_slice(watch->snapshots->writer, watch->slice.file);
    } else {
        watch->slice.failure = errno;
        watch->slice.is_last = true;
        watch->watcher->take(watch->watcher->context, watch->slice);
    }
}

static bool end_slice(struct watch *watch, const struct writer_end *end, uint64_t now_ns)
{
    struct record_slice slice = watch->slice;
    watch->slice.file = NULL;
    slice.to_ns = now_ns - watch->start_ns;
    slice.failure = writer_end_slice(watch->snapshots->writer, end);
    if (slice.failure) {
        fclose(slice.file);
        slice.file = NULL;
        slice.is_last = true;
    }
    watch->watcher->take(watch->watcher->context, slice);
    return !slice.failure;
}

void watch_begin(struct watch *watch, struct snapshots *snapshots, uint64_t start_ns)
{
    struct record_watcher *watcher = snapshots->options->watcher;
    *watch = (struct watch){.watcher = watcher, .snapshots = snapshots, .start_ns = start_ns};
    if (!watcher)
        return;
    watch->due_ns = start_ns + watcher->interval_ns;
    watcher->begin(watcher->context);
    begin_slice(watch, 0);
}

/* One key should not replace what an earlier run saved. */
static void write_new_snapshot(struct snapshots *snapshots)
{
    for (bool is_taken = true; is_taken; snapshots->numbered += is_taken) {
        char *path = target_snapshot_path(snapshots->target, snapshots->numbered + 1);
        is_taken = access(path, F_OK) == 0;
        free(path);
    }
    snapshots_write_next(snapshots);
}

void watch_poll(struct watch *watch, uint64_t now_ns)
{
    struct record_watcher *watcher = watch->watcher;
    if (!watch->slice.file)
        return;
    if (now_ns >= watch->due_ns) {
        watch->due_ns += watcher->interval_ns;
        if (watch->due_ns < now_ns + watcher->interval_ns / 2)
            watch->due_ns = now_ns + watcher->interval_ns;
        struct writer_end end = watch->snapshots->prepare(watch->snapshots->context);
        if (end_slice(watch, &end, now_ns))
            begin_slice(watch, now_ns - watch->start_ns);
    }
    if (watcher->wants_snapshot && atomic_exchange(&watcher->wants_snapshot, false))
        write_new_snapshot(watch->snapshots);
}

void watch_end(struct watch *watch, const struct writer_end *end, uint64_t now_ns)
{
    watch->slice.is_last = true;
    if (watch->slice.file)
        end_slice(watch, end, now_ns);
    if (watch->watcher)
        watch->watcher->end(watch->watcher->context);
}
