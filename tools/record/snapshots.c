#include "record/snapshots.h"

#include <errno.h>

#include "base/scratch.h"
#include "record/advice.h"
#include "record/peer.h"

#define NOT_ITS_OWN "give it a regular file of its own"

static bool refuse(const struct snapshots *snapshots, const char *path, const char *reason)
{
    advice_say(snapshots->options, "cannot write the snapshot %s: %s.", path, reason);
    return false;
}

static bool has_events(const struct snapshots *snapshots, const char *path)
{
    return !snapshots->options->counts_only ||
           refuse(snapshots, path, "count mode keeps no events");
}

static bool write_file(struct snapshots *snapshots, const char *path, const char *note)
{
    if (!has_events(snapshots, path))
        return false;
    if (!target_is_replaceable(path))
        return refuse(snapshots, path, NOT_ITS_OWN);
    struct writer_end end = snapshots->prepare(snapshots->context);
    end.note = note;
    int failure = target_snapshot(snapshots->target, snapshots->writer, path, &end);
    return !failure || refuse(snapshots, path, strerror(failure));
}

void snapshots_write_numbered(struct snapshots *snapshots, unsigned number, const char *reason)
{
    char *path = target_snapshot_path(snapshots->target, number);
    char *note = reason ? memory_format("This snapshot was written because %s.", reason) : NULL;
    if (write_file(snapshots, path, note))
        advice_say(snapshots->options, "wrote the snapshot %s%s%s.", path, reason ? ": " : "",
                   reason ? reason : "");
    free(note);
    free(path);
}

void snapshots_write_next(struct snapshots *snapshots)
{
    snapshots_write_numbered(snapshots, ++snapshots->numbered, NULL);
}

void snapshots_take_blob(struct snapshots *snapshots, const struct ingest_event *event,
                         enum blob type, const uint8_t *bytes, size_t size)
{
    struct snapshot_request request = {.slot = event->owner, .wants_file = type == BLOB_SNAPSHOT};
    size_t head = request.wants_file ? 0 : sizeof request.piece;
    if (size < head)
        return;
    memcpy(&request.piece, bytes, head);
    request.path = memory_text((const char *)bytes + head, size - head);
    *ARRAY_ADD(snapshots->requests) = request;
}

/* The slot's scratch file, which is then the caller's; or NULL. */
static FILE *take_transfer(struct snapshots *snapshots, const struct slot *slot)
{
    for (size_t i = 0; i < snapshots->transfer_count; i++) {
        struct snapshot_transfer *transfer = &snapshots->transfers[i];
        if (transfer->slot == slot) {
            FILE *scratch = transfer->scratch;
            memmove(transfer, transfer + 1, (--snapshots->transfer_count - i) * sizeof *transfer);
            return scratch;
        }
    }
    return NULL;
}

static void end_transfer(struct snapshots *snapshots, const struct slot *slot)
{
    FILE *scratch = take_transfer(snapshots, slot);
    if (scratch)
        fclose(scratch);
}

static FILE *begin_transfer(struct snapshots *snapshots, const struct snapshot_request *request)
{
    end_transfer(snapshots, request->slot);
    struct writer_end end = snapshots->prepare(snapshots->context);
    FILE *scratch = scratch_open();
    int failure =
        scratch ? target_copy(snapshots->target, snapshots->writer, scratch, &end) : errno;
    if (scratch && !failure && fflush(scratch) == 0)
        return scratch;
    failure = failure ? failure : errno;
    if (scratch)
        fclose(scratch);
    errno = failure;
    return NULL;
}

static bool fill_piece(struct snapshots *snapshots, const struct snapshot_request *request,
                       struct snapshot_piece *piece)
{
    if (!has_events(snapshots, request->path))
        return false;
    FILE *scratch = request->piece.offset ? take_transfer(snapshots, request->slot)
                                          : begin_transfer(snapshots, request);
    if (!scratch)
        return refuse(snapshots, request->path,
                      request->piece.offset ? "more than 32 were being written at once"
                                            : strerror(errno));
    bool is_read = fseeko(scratch, (off_t)request->piece.offset, SEEK_SET) == 0;
    size_t size = is_read ? fread(piece->bytes, 1, sizeof piece->bytes, scratch) : 0;
    is_read = is_read && !ferror(scratch);
    piece->size = (uint32_t)size;
    if (size < sizeof piece->bytes) {
        fclose(scratch);
        return is_read || refuse(snapshots, request->path, "its scratch file cannot be read");
    }
    if (snapshots->transfer_count == COUNT_OF(snapshots->transfers))
        end_transfer(snapshots, snapshots->transfers[0].slot);
    snapshots->transfers[snapshots->transfer_count++] =
        (struct snapshot_transfer){request->slot, scratch};
    return true;
}

static void reply(_Atomic uint32_t *word, bool is_done)
{
    *word = is_done ? REPLY_DONE : REPLY_FAILED;
    shared_wake(word);
}

static void answer(struct snapshots *snapshots, const struct snapshot_request *request)
{
    const struct shared *shared = snapshots->shared;
    int failure = request->piece.failure;
    if (request->wants_file) {
        uint64_t owner = request->slot->owner;
        bool may_ask = peer_waits_on(shared, (uint32_t)owner, &request->slot->reply) &&
                       peer_has_our_rights(shared, (uint32_t)(owner >> 32));
        if (!may_ask)
            advice_say(snapshots->options, "cannot write the snapshot %s: " PEER_REFUSAL,
                       request->path);
        reply(&request->slot->reply, may_ask && write_file(snapshots, request->path, NULL));
    } else if (failure) {
        end_transfer(snapshots, request->slot);
        refuse(snapshots, request->path,
               failure == SNAPSHOT_NOT_ITS_OWN ? NOT_ITS_OWN : strerror(failure));
    } else if (request->piece.chunk < shared->pool_chunks) {
        struct snapshot_piece *piece =
            (void *)(shared->pool + (size_t)request->piece.chunk * CHUNK_BYTES);
        reply(&piece->reply, fill_piece(snapshots, request, piece));
    }
}

void snapshots_answer(struct snapshots *snapshots)
{
    /* Settling may bring more. */
    for (size_t i = 0; i < snapshots->requests.count; i++) {
        struct snapshot_request request = snapshots->requests.items[i];
        answer(snapshots, &request);
        free(request.path);
    }
    snapshots->requests.count = 0;
}

/* Only a failure is still worth telling: nobody waits for the rest. */
void snapshots_free(struct snapshots *snapshots)
{
    for (size_t i = 0; i < snapshots->requests.count; i++) {
        const struct snapshot_request *request = &snapshots->requests.items[i];
        if (request->piece.failure)
            answer(snapshots, request);
        free(request->path);
    }
    free(snapshots->requests.items);
    while (snapshots->transfer_count)
        end_transfer(snapshots, snapshots->transfers[0].slot);
}
