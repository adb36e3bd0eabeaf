/* How the commands, the exports and the page name the things in a trace. All text is printable. */
#ifndef FTRACE_ANALYSIS_DESCRIBE_H
#define FTRACE_ANALYSIS_DESCRIBE_H

#include "trace/trace.h"

typedef ARRAY(char *) owned_texts;

void owned_texts_free(owned_texts texts);

/* "native", "guest" or "sampled". */
const char *describe_kind(enum function_kind kind);

/* The command that a file recorded, or the file's path if it has none. The caller frees it. */
char *describe_command(const struct trace_file *file);

/* "exit status 1", "killed by signal 6" or "not known". The caller frees it. */
char *describe_ending(const struct trace_file *file);
/* The same of a process, which may also be "exec", or "exit()" with no status. */
char *describe_process_ending(const struct trace_process *process);

/* Sentences that qualify the figures: what is missing, the clock's error, the recorder's notes. */
owned_texts describe_remarks(const struct trace *trace);

/* What a viewer with nowhere else to say it takes to tell two functions apart. */
enum label_key { KEY_NAME, KEY_NAME_AND_FILE };

/* By function: its name, with its place if another function has the same key, and with
 * " [sampled]" if it has no call count. */
owned_texts describe_functions(const struct trace *trace, enum label_key key);

/* Its name, and its rank if it has one. The caller frees it. */
char *describe_process(const struct trace *trace, uint32_t process);

/* "process (pid) / thread (tid)", or the first half for a main thread. The caller frees it. */
char *describe_thread(const struct trace *trace, uint32_t thread);

#endif
