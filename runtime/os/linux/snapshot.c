#include "snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>

#include "draft.h"
#include "log.h"
#include "os.h"
#include "pool.h"
#include "session.h"

/* 0, or why the snapshot may not take the place of what is there. */
static int check_place(const char *path)
{
    struct stat status = {0};
    if (LINUX_CALL(newfstatat, AT_FDCWD, path, &status, 0) != 0)
        return 0;
    if (!S_ISREG(status.st_mode))
        return SNAPSHOT_NOT_ITS_OWN;
    long file = LINUX_CALL(openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool is_owned = LINUX_CALL(flock, file, LOCK_EX | LOCK_NB) == -EWOULDBLOCK;
    LINUX_CALL(close, file);
    return is_owned ? SNAPSHOT_NOT_ITS_OWN : 0;
}

static void send(struct thread *thread, const struct blob_snapshot *request, const char *path)
{
    struct blob_part parts[] = {{request, sizeof *request}, blob_text(path)};
    log_blob(thread, BLOB_SNAPSHOT_PIECE, parts, 2);
}

static bool await_piece(struct thread *thread, struct snapshot_piece *piece)
{
    while (piece->reply == REPLY_PENDING && !thread->stream.has_failed &&
           !session_is_closed(thread->recording))
        session_await_change(session_of(thread->recording)->session, &piece->reply, REPLY_PENDING);
    return piece->reply == REPLY_DONE;
}

static int append(long file, uint64_t offset, const uint8_t *bytes, size_t size)
{
    /* Passing this limit would raise SIGXFSZ. */
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    LINUX_CALL(prlimit64, 0, RLIMIT_FSIZE, 0, &limit);
    if (offset + size > limit.rlim_cur)
        return EFBIG;
    for (long written; size; bytes += written, size -= (size_t)written)
        if ((written = LINUX_CALL(write, file, bytes, size)) <= 0)
            return written ? (int)-written : EIO;
    return 0;
}

/* False if the recorder failed, and so has said why itself. */
static bool copy(struct thread *thread, long file, struct blob_snapshot *request, const char *path)
{
    struct snapshot_piece *piece = pool_borrow_chunk(thread, &request->chunk);
    bool is_answered = piece != NULL;
    for (size_t size = sizeof piece->bytes;
         is_answered && !request->failure && size == sizeof piece->bytes; request->offset += size) {
        piece->reply = REPLY_PENDING;
        send(thread, request, path);
        is_answered = await_piece(thread, piece) && (size = piece->size) <= sizeof piece->bytes;
        if (is_answered)
            request->failure = append(file, request->offset, piece->bytes, size);
    }
    if (piece)
        pool_return_chunk(thread, request->chunk);
    return is_answered;
}

bool snapshot_write(struct thread *thread, const char *path)
{
    struct draft draft;
    struct blob_snapshot request = {.failure = check_place(path)};
    bool is_answered = true;
    if (!request.failure && !(request.failure = draft_open(&draft, path))) {
        is_answered = copy(thread, draft.file, &request, path);
        int failure = draft_close(&draft, is_answered && !request.failure);
        request.failure = request.failure ? request.failure : failure;
    }
    if (is_answered && request.failure) {
        send(thread, &request, path);
        session_ring_doorbell(session_of(thread->recording)->session);
    }
    return is_answered && !request.failure;
}
