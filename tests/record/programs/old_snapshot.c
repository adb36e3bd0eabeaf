/* Asks for a snapshot as the runtime of ftrace 0.1 does: it sends the path for the recorder to
 * write. With a second argument it does not wait as that runtime would. DROP makes it nobody. */
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/session_layout.h"

static uint64_t *put_blob(uint64_t *at, enum blob type, const void *bytes, size_t size)
{
    *at = note_word(NOTE_BLOB, size << 8 | type);
    memcpy(at + 1, bytes, size);
    return at + 1 + (size + 7) / 8;
}

int main(int argc, char **argv)
{
    struct session *session = shmat(atoi(getenv(SESSION_VARIABLE)), NULL, 0);
    uint64_t *words = shmat(session->pool_id, NULL, 0);
    if (getenv("DROP") && (setgid(65534) != 0 || setuid(65534) != 0))
        return 2;
    struct {
        struct blob_thread ids;
        char names[4];
    } thread = {{++session->processes, (uint32_t)getpid(), (uint32_t)getpid()}, "a\0b"};
    uint64_t *end = put_blob(words, BLOB_THREAD, &thread, sizeof thread);
    end = put_blob(end, BLOB_SNAPSHOT, argv[1], strlen(argv[1]) + 1);
    *end = (uint64_t)1 << 32 | (uint64_t)(end - words) * sizeof *end;

    struct slot *slot = &session->slots[session->slots_used++];
    slot->owner = (uint64_t)thread.ids.pid << 32 | thread.ids.tid;
    slot->process = thread.ids.process;
    slot->published = 1;
    while (slot->reply == REPLY_PENDING) {
        if (argc > 2)
            usleep(20000);
        else
            syscall(SYS_futex, &slot->reply, FUTEX_WAIT, REPLY_PENDING, NULL);
    }
    return slot->reply != REPLY_DONE;
}
