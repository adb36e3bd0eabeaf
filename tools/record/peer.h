/* Whether the recorder may act on a program's word, which only the runtime of 0.1 asks it to.
 *
 * Every process that has the shared memory can write any request there, under any name. So the peer
 * is all of them, and it is the kernel that says who they are. */
#ifndef FTRACE_RECORD_PEER_H
#define FTRACE_RECORD_PEER_H

#include "record/shared.h"

/* True if `pid`, in our namespace, has the shared memory, and every process that has it could do
 * all that we can: the same user, groups, root and namespaces, our capabilities, and no sandbox
 * that we lack. It reads all of /proc, so ask once for each act, just before it. */
bool peer_has_our_rights(const struct shared *shared, uint32_t pid);

/* True if the thread, in our namespace, sleeps on that futex in the session, or does within a
 * second. So a request in its name is not one that another process has made up, and then left. */
bool peer_waits_on(const struct shared *shared, uint32_t tid, const _Atomic uint32_t *word);

/* What to say after "cannot ...: " when it has not. */
#define PEER_REFUSAL                                                                           \
    "a recorded process has fewer rights than the recorder, and this program has the runtime " \
    "of ftrace 0.1, which would borrow them. Link it again, or record it as the user that it " \
    "runs as."

#endif
