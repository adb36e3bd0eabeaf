/* The trace's file. It is opened before the command starts, to fail early, and emptied only after,
 * so that a failed start leaves an earlier trace as it was. */
#ifndef FTRACE_RECORD_OUTPUT_H
#define FTRACE_RECORD_OUTPUT_H

#include "trace/writer.h"

struct output {
    const char *path;
    FILE *file;
    bool was_created;
};

bool output_open(struct output *output, const char *path, struct error *error);
void output_begin(struct output *output);
void output_abandon(struct output *output);
/* Writes a whole trace of what the writer has to `path`, which appears all at once. */
bool output_snapshot(const struct output *output, struct writer *writer, const char *path,
                     const struct writer_end *end, struct error *error);
/* The path for a numbered snapshot: trace.ftrace gives trace.1.ftrace. The caller frees it. */
char *output_snapshot_path(const struct output *output, unsigned number);

#endif
