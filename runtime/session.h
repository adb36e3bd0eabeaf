/* A recording that goes to a recorder: what the files of that sink share. Heavy code. */
#ifndef FTRACE_SESSION_H
#define FTRACE_SESSION_H

#include "recording.h"
#include "session_layout.h"

struct session_recording {
    struct recording recording;
    struct session *session;
    char *pool; /* NULL if it could not be attached */
    uint32_t pool_chunks;
    uint32_t pid_namespace; /* ours, as in struct slot */
    bool recorder_sees_ids; /* it is in our pid namespace */
    bool has_given_up;
};

static inline struct session_recording *session_of(const struct recording *recording)
{
    return (struct session_recording *)recording;
}

bool session_is_closed(struct recording *recording);
void session_ring_doorbell(struct session *session);
/* Returns when the word has changed, or soon. */
void session_await_change(struct session *session, _Atomic uint32_t *word, uint32_t seen);

/* The rest is what a folder of os/ supplies. */

/* Maps the session that the value of SESSION_VARIABLE names, and sets `session` in an otherwise
 * zeroed recording; or returns NULL. Room for a private struct wake_table precedes the session. */
struct session_recording *os_session_attach(const char *setting);
/* Undoes that, before the pool is attached. */
void os_session_abandon(struct session_recording *ours);
/* Maps `pool_chunks` chunks, or returns NULL. */
char *os_session_attach_pool(const struct session_recording *ours);
/* Sets `pid_namespace` and `recorder_sees_ids`. */
void os_session_locate(struct session_recording *ours);
/* Cheap. It may learn of the recorder's death only from a wait. */
bool os_session_has_recorder(const struct session_recording *ours);
/* For a word in the session or the pool. A wait lasts 20 ms at most. */
void os_session_wake(struct session *session, _Atomic uint32_t *word);
void os_session_wait(struct session *session, _Atomic uint32_t *word, uint32_t seen);

#endif
