#include "snapshot.h"

#include "log.h"
#include "pool.h"
#include "session.h"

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

/* False if the recorder failed, and so has said why itself. */
static bool copy(struct thread *thread, struct snapshot_file *file, struct blob_snapshot *request,
                 const char *path)
{
    struct snapshot_piece *piece = pool_borrow_chunk(thread, &request->chunk);
    bool is_answered = piece != NULL;
    for (size_t size = sizeof piece->bytes;
         is_answered && !request->failure && size == sizeof piece->bytes; request->offset += size) {
        piece->reply = REPLY_PENDING;
        send(thread, request, path);
        is_answered = await_piece(thread, piece) && (size = piece->size) <= sizeof piece->bytes;
        if (is_answered)
            request->failure = os_snapshot_append(file, request->offset, piece->bytes, size);
    }
    if (piece)
        pool_return_chunk(thread, request->chunk);
    return is_answered;
}

bool snapshot_write(struct thread *thread, const char *path)
{
    struct snapshot_file file;
    struct blob_snapshot request = {.failure = os_snapshot_open(&file, path)};
    bool is_answered = true;
    if (!request.failure) {
        is_answered = copy(thread, &file, &request, path);
        int failure = os_snapshot_close(&file, is_answered && !request.failure);
        request.failure = request.failure ? request.failure : failure;
    }
    if (is_answered && request.failure) {
        send(thread, &request, path);
        session_ring_doorbell(session_of(thread->recording)->session);
    }
    return is_answered && !request.failure;
}
