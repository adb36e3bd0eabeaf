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

#endif
