/* Begins each thread's trace with the frames that it had open when we attached. A thread copies its
 * stack at its first event. One that has no event is looked at from outside, at the end. */
#ifndef FTRACE_RECORD_ATTACH_OPENINGS_H
#define FTRACE_RECORD_ATTACH_OPENINGS_H

#include "ingest/continued.h"
#include "record/options.h"

struct openings *openings_new(const struct record_options *options, struct writer *writer,
                              enum event_clock clock);
/* For each stream, with its process's serial. */
void openings_name_process(struct openings *openings, uint32_t pid, uint32_t process);
/* For a process whose sites are ready; and then, just before those of all such are turned on. */
void openings_meet(struct openings *openings, uint32_t pid);
void openings_begin(struct openings *openings);
/* Takes a BLOB_STACK or a BLOB_CPU_TIME. */
void openings_take_blob(struct openings *openings, const struct ingest_event *event, enum blob type,
                        const uint8_t *bytes, size_t size);
void openings_forget(struct openings *openings, uint32_t process);

/* While the sites are still on; and once they are off, and all events have been taken in. */
void openings_find_still_threads(struct openings *openings);
void openings_add_still_threads(struct openings *openings, struct ingest *ingest);

/* It may be NULL. */
void openings_free(struct openings *openings);

#endif
