/* Finds the traced functions that a thread has entered and not left, from a copy of its stack.
 * Sites say which, so the exits that follow match them whatever was inlined. */
#ifndef FTRACE_SAMPLE_OPEN_FRAMES_H
#define FTRACE_SAMPLE_OPEN_FRAMES_H

#include "ingest/continued.h"
#include "sample/source/source.h"

struct open_frames *open_frames_new(const char *runtime, struct writer *writer);
/* Reads what the process has mapped, through a thread of it, while that is still there. */
void open_frames_meet(struct open_frames *finder, uint32_t pid, uint32_t tid);
/* Replaces `found`. False if the outer end of the stack was not reached. */
bool open_frames_find(struct open_frames *finder, uint32_t pid, const struct thread_state *state,
                      struct continued_frames *found);
void open_frames_forget(struct open_frames *finder, uint32_t pid);
void open_frames_free(struct open_frames *finder);

#endif
