#include "session.h"

bool session_is_closed(struct recording *recording)
{
    struct session_recording *ours = session_of(recording);
    struct session *session = ours->session;
    if (!ours->pool || session->is_closed || !os_session_has_recorder(ours) ||
        session->magic != SESSION_MAGIC || session->end_magic != SESSION_MAGIC)
        ours->has_given_up = true;
    if (ours->has_given_up && !session->is_closed)
        session->losses |= LOSS_MEMORY;
    return ours->has_given_up;
}

void session_ring_doorbell(struct session *session)
{
    session->doorbell++;
    os_session_wake(session, &session->doorbell);
}

void session_await_change(struct session *session, _Atomic uint32_t *word, uint32_t seen)
{
    session_ring_doorbell(session);
    os_session_wait(session, word, seen);
}
