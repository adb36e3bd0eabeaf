/* Answers ftrace_snapshot(). The recorder may have rights that the program lacks, so it makes the
 * snapshot in a scratch file, and hands it over piece by piece for the program to write. It never
 * waits for the program to ask for the next. */
#ifndef FTRACE_RECORD_SNAPSHOTS_H
#define FTRACE_RECORD_SNAPSHOTS_H

#include "ingest/hooks.h"
#include "record/shared.h"
#include "record/target.h"

struct snapshot_request {
    struct slot *slot;
    char *path;
    bool wants_file; /* the runtime of 0.1 asks us to write to the path ourselves */
    struct blob_snapshot piece;
};

struct snapshot_transfer {
    const struct slot *slot;
    FILE *scratch;
};

struct snapshots {
    /* Set these, and zero the rest. */
    const struct record_options *options;
    const struct shared *shared;
    const struct target *target;
    struct writer *writer;
    /* Brings the writer up to date. */
    struct writer_end (*prepare)(void *context);
    void *context;

    ARRAY(struct snapshot_request) requests;
    /* Oldest first. One whose thread has died stays until newer ones push it out. */
    struct snapshot_transfer transfers[32];
    size_t transfer_count;
    unsigned numbered;
};

/* BLOB_SNAPSHOT and BLOB_SNAPSHOT_PIECE, which are answered once the pass is over. */
void snapshots_take_blob(struct snapshots *snapshots, const struct ingest_event *event,
                         enum blob type, const uint8_t *bytes, size_t size);
void snapshots_answer(struct snapshots *snapshots);
/* For SIGUSR1: trace.1.ftrace, and so on. */
void snapshots_write_next(struct snapshots *snapshots);
/* One of those, whose number the caller took from `numbered`. It is told, and holds, the reason. */
void snapshots_write_numbered(struct snapshots *snapshots, unsigned number, const char *reason);
void snapshots_free(struct snapshots *snapshots);

#endif
