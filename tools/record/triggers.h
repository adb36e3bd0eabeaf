/* Snapshots that the flight recorder writes by itself: around a slow call, and after a crash.
 *
 * Each waits a little, for what comes after. The ring lets nothing go meanwhile, so that what came
 * before is still there. */
#ifndef FTRACE_RECORD_TRIGGERS_H
#define FTRACE_RECORD_TRIGGERS_H

#include <pthread.h>

#include "ingest/ingest.h"
#include "record/snapshots.h"

/* A snapshot that is due, or has been written. */
struct firing {
    struct long_call call; /* unless it has a `signal` */
    uint32_t pid;
    int signal;
    unsigned number; /* in the file's name, once it has one */
    bool is_pending;
    uint64_t due_ns;
};

struct triggers {
    struct snapshots *snapshots;
    struct ingest *ingest;
    pthread_mutex_t lock; /* while threads feed streams side by side */
    ARRAY(struct firing) firings;
    uint64_t slow_calls, crashes, missed; /* the first two got snapshots */
    size_t pending;
    uint64_t searched_ns;
};

/* Without a ring, none ever fires. */
void triggers_start(struct triggers *triggers, struct snapshots *snapshots, struct ingest *ingest);
void triggers_note_crash(struct triggers *triggers, uint32_t pid, int signal);
/* Between passes: writes those that are due. */
void triggers_poll(struct triggers *triggers, uint64_t now);
/* Once the ingest is closed: writes the rest. The trace itself will show the command's crash. */
void triggers_finish(struct triggers *triggers, uint32_t command_pid);

#endif
