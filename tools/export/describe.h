/* How exports and the page name the things in a trace. All text is printable. */
#ifndef FTRACE_EXPORT_DESCRIBE_H
#define FTRACE_EXPORT_DESCRIBE_H

#include "trace/trace.h"

typedef ARRAY(char *) owned_texts;

void owned_texts_free(owned_texts texts);

/* "native", "guest" or "sampled". */
const char *describe_kind(const struct trace_function *function);

/* The command that a file recorded, or the file's path if it has none. The caller frees it. */
char *describe_command(const struct trace_file *file);

/* Sentences that qualify the figures: what is missing, the clock's error, the recorder's notes. */
owned_texts describe_remarks(const struct trace *trace);

/* What a viewer with nowhere else to say it takes to tell two functions apart. */
enum label_key { KEY_NAME, KEY_NAME_AND_FILE };

/* By function: its name, with its place if another function has the same key, and with
 * " [sampled]" if it has no call count. */
owned_texts describe_functions(const struct trace *trace, enum label_key key);

/* By thread: "process (pid) / thread (tid)", or the first half for a main thread. */
char *describe_thread(const struct trace *trace, uint32_t thread);

/* Viewers merge processes or threads that share an id, as they do after an exec or in merged files.
 * These are the real ids, but for repeats, which are numbered from 100,000,000. */
struct viewer_ids {
    uint32_t *pids, *tids; /* by process and by thread. The caller frees both */
};

struct viewer_ids describe_ids(const struct trace *trace);

#endif
