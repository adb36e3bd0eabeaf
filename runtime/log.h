/* Writes to a thread's stream from heavy code. */
#ifndef FTRACE_LOG_H
#define FTRACE_LOG_H

#include "thread.h"

/* Opens the thread's stream if it has none, in a recording that the process has joined. False if it
 * cannot log. */
bool log_open(struct thread *thread);

/* The time between these two is charged to no function. Writes go between them. */
void log_pause(struct thread *thread);
void log_resume(struct thread *thread);

void log_note(struct thread *thread, enum note note, uint64_t value);
struct blob_part {
    const void *data;
    size_t size;
};
struct blob_part blob_text(const char *text);
void log_blob(struct thread *thread, enum blob type, const struct blob_part *parts, size_t count);

/* These stand alone. The first logs a word that the fast path could not. */
void log_word(struct thread *thread, uint64_t word, bool is_timed);
void log_cut(struct thread *thread, uint64_t tick, uint64_t stops);
/* A NOTE_PLAN, which takes effect from the thread's last event. */
void log_plan(struct thread *thread, uint64_t value);
/* Logs a timed note after a fresh reading of every clock. */
void log_farewell(struct thread *thread, enum note note);

/* The words of the current chunk that have been written. */
const uint64_t *log_written(struct thread *thread, size_t *count);

#endif
