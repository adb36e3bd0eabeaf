/* Writes a snapshot with the program's own rights: the recorder only supplies its bytes. */
#ifndef FTRACE_SNAPSHOT_H
#define FTRACE_SNAPSHOT_H

#include "thread.h"

/* As in struct sink. */
bool snapshot_write(struct thread *thread, const char *path);

/* What a folder of os/ supplies: a file that takes its place all at once, if it is wanted. Each
 * returns 0, an errno or SNAPSHOT_NOT_ITS_OWN. */
struct snapshot_file {
    void *state[2];
};
int os_snapshot_open(struct snapshot_file *file, const char *path);
int os_snapshot_append(struct snapshot_file *file, uint64_t offset, const uint8_t *bytes,
                       size_t size);
int os_snapshot_close(struct snapshot_file *file, bool is_wanted);

#endif
