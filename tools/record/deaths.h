/* Says where a program was when a signal killed it. */
#ifndef FTRACE_RECORD_DEATHS_H
#define FTRACE_RECORD_DEATHS_H

#include "base/map.h"
#include "ingest/stream.h"
#include "record/child.h"
#include "trace/function_table.h"

/* Zero is empty. */
struct deaths {
    struct map by_pid; /* struct last_words, of the newest process that had the pid */
};

/* For each thread as it is closed, with its process's serial and its pid in our namespace. */
void deaths_note_thread(struct deaths *deaths, uint32_t process, uint32_t pid,
                        struct stream_top top);
/* A sentence on the command, or else on the last traced orphan that was killed; "" if neither was.
 */
void deaths_describe(const struct deaths *deaths, const struct child *child, const char *command,
                     const struct function_table *table, struct error *sentence);
void deaths_free(struct deaths *deaths);

#endif
