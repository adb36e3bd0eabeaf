/* Turns what the program and the recorder ask for into the plan in force, and brings sites and
 * threads into line with it. Heavy code, under the process lock. */
#ifndef FTRACE_CONTROL_H
#define FTRACE_CONTROL_H

#include "os.h"
#include "plan.h"
#include "recording.h"

/* Change these, and then call control_apply(). */
struct wishes {
    uint32_t regions;
    bool counts_for_program, follows_callers;
    enum in_line in_line; /* the most that is safe. Only an attach raises it */
};
extern struct wishes wishes;

/* Also takes in new modules and guests, and the recorder's toggle. Cheap if nothing has changed. */
void control_apply(struct thread *thread);
/* The same for thread_run(), by a caller that does not hold the lock. */
void control_lock_and_apply(struct thread *thread, void *unused);
/* Puts in force a draft that differs only in functions demoted, or only in functions promoted. */
void control_commit(struct thread *thread, struct plan *draft);

/* Ends the recording, if there is one, and begins another unless that is NULL. */
void control_attach(struct thread *thread, struct recording *recording);
/* The recording that FTRACE_SESSION or FTRACE_OUTPUT names, or NULL. */
struct recording *control_open_named(void);
/* Attaches that one, the first time that there is something to record. */
void control_seek(struct thread *thread);
/* These may be called without the lock. */
bool control_has_sought(void);
bool control_has_had_recording(void);
/* True in a child that was forked in the middle of a change, until control_apply(). */
bool control_is_torn(void);

/* True if the recorder has asked for something since the last control_apply(). Light code. */
static inline bool control_has_mail(const struct recording *recording)
{
    return recording && recording->was_poked &&
           (*recording->was_poked ||
            (recording->starts_paused && *recording->toggles != recording->toggles_seen));
}

#endif
