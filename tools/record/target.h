/* The trace's file. It is opened before the command starts, to fail early, and replaced only
 * after, so that a failed start leaves an earlier trace as it was. It has one owner, who holds a
 * lock on it: a recorder, or the processes that share it as their FTRACE_OUTPUT. */
#ifndef FTRACE_RECORD_TARGET_H
#define FTRACE_RECORD_TARGET_H

#include "trace/writer.h"

struct target {
    const char *path;
    FILE *file;
    bool was_created;
};

bool target_open(struct target *target, const char *path, struct error *error);
void target_begin(struct target *target);
void target_abandon(struct target *target);
/* False for what is not a regular file, and for one that a recording, this one too, is writing. */
bool target_is_replaceable(const char *path);
/* Each writes a whole trace of what the writer has, and returns 0 or an errno. The second's appears
 * all at once. */
int target_copy(const struct target *target, struct writer *writer, FILE *to,
                const struct writer_end *end);
int target_snapshot(const struct target *target, struct writer *writer, const char *path,
                    const struct writer_end *end);
/* The path for a numbered snapshot: trace.ftrace gives trace.1.ftrace. The caller frees it. */
char *target_snapshot_path(const struct target *target, unsigned number);

#endif
