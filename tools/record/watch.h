/* Serves a recording's watcher. Without one, each of these does nothing. */
#ifndef FTRACE_RECORD_WATCH_H
#define FTRACE_RECORD_WATCH_H

#include "record/snapshots.h"

struct watch {
    struct record_watcher *watcher;
    struct snapshots *snapshots;
    struct record_slice slice; /* the one that is being written */
    uint64_t start_ns, due_ns;
};

/* As target_open(), with a scratch file: `path` only gives snapshots their names. */
bool watch_open_target(struct target *target, const char *path, struct error *error);
/* Comes before anything is drained. Times are CLOCK_BOOTTIME's. */
void watch_begin(struct watch *watch, struct snapshots *snapshots, uint64_t start_ns);
void watch_poll(struct watch *watch, uint64_t now_ns);
/* Comes when the writer has had everything. */
void watch_end(struct watch *watch, const struct writer_end *end, uint64_t now_ns);

#endif
