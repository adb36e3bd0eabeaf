#include "session.h"

#include <linux/futex.h>

#include "os.h"

bool session_is_closed(struct recording *recording)
{
    struct session_recording *ours = session_of(recording);
    struct session *session = ours->session;
    /* A robust mutex begins with its futex: the owner's id, until the owner dies. */
    uint32_t futex = *(volatile uint32_t *)&session->recorder_alive;
    if (!ours->pool || session->is_closed || !(futex & FUTEX_TID_MASK) ||
        (futex & FUTEX_OWNER_DIED) || session->magic != SESSION_MAGIC ||
        session->end_magic != SESSION_MAGIC)
        ours->has_given_up = true;
    if (ours->has_given_up && !session->is_closed)
        session->losses |= LOSS_MEMORY;
    return ours->has_given_up;
}

void session_ring_doorbell(struct session *session)
{
    session->doorbell++;
    LINUX_CALL(futex, &session->doorbell, FUTEX_WAKE, 1);
}

void session_await_change(struct session *session, _Atomic uint32_t *word, uint32_t seen)
{
    struct timespec time = {0, 20000000};
    session_ring_doorbell(session);
    LINUX_CALL(futex, word, FUTEX_WAIT, seen, &time);
}
