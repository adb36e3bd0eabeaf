#include "ingest/blobs.h"

#include <string.h>

#include "ingest/guests.h"
#include "ingest/libraries.h"
#include "ingest/plans.h"
#include "ingest/problems.h"
#include "ingest/values.h"

static void scan_struct(struct scanner *scanner, void *to, size_t size)
{
    const uint8_t *bytes = scan_bytes(scanner, size);
    if (bytes)
        memcpy(to, bytes, size);
}

static const char *replace_text(char **text, const char *with)
{
    free(*text);
    return *text = memory_text(with, strlen(with));
}

/* It comes again whenever the thread is renamed. */
static bool take_thread(struct stream *stream, struct scanner *scanner)
{
    struct blob_thread thread = {0};
    scan_struct(scanner, &thread, sizeof thread);
    const char *process_name = scan_text(scanner);
    const char *name = scan_text(scanner);
    if (scanner->failed || (stream->process && stream->process->serial != thread.process))
        return false;
    if (!stream->process)
        stream->process = ingest_join_process(stream->ingest, thread.process);
    stream->encoder.guest_cost = stream->process->guest_cost;
    struct thread_identity *identity = &stream->encoder.identity;
    identity->process = thread.process;
    identity->pid = thread.pid;
    identity->tid = thread.tid;
    identity->process_name = replace_text(&stream->process_name, process_name);
    identity->name = replace_text(&stream->name, name);
    return true;
}

static bool take_function(struct stream *stream, struct scanner *scanner)
{
    struct blob_function blob = {0};
    scan_struct(scanner, &blob, sizeof blob);
    struct trace_function function = {
        .line = blob.line,
        .kind = blob.flags & FUNCTION_IS_GUEST ? FUNCTION_GUEST : FUNCTION_NATIVE,
        .excluded = blob.flags & FUNCTION_IS_EXCLUDED,
    };
    function.name = scan_text(scanner);
    function.short_name = scan_text(scanner);
    function.file = scan_text(scanner);
    function.module = scan_text(scanner);
    if (scanner->failed || !blob.id || blob.id >= EVENT_FUNCTION_LIMIT)
        return false;
    struct writer *writer = stream->ingest->group.writer;
    if (writer_functions(writer)->functions.count >= FORMAT_FUNCTION_LIMIT) {
        ingest_refuse(stream->ingest, "The trace passed the limit of 16,777,216 functions, and "
                                      "recording stopped. Record fewer programs at once.");
        return true;
    }
    uint32_t number = blob.flags & FUNCTION_IS_LIBRARY
                          ? libraries_add_function(writer, function, blob.flags)
                          : writer_function(writer, &function);
    slow_calls_learn(&stream->ingest->group.slow, writer);
    return ids_add(&stream->ingest->ids, stream->process->serial, blob.id, number);
}

static bool take_ancestor(struct stream *stream, struct scanner *scanner)
{
    struct blob_ancestor ancestor = {0};
    scan_struct(scanner, &ancestor, sizeof ancestor);
    return ids_inherit(&stream->ingest->ids, stream->process->serial, &ancestor);
}

static bool take_guest_cost(struct stream *stream, struct scanner *scanner)
{
    uint32_t cost = 0;
    scan_struct(scanner, &cost, sizeof cost);
    guests_set_cost(stream, cost);
    return !scanner->failed;
}

bool blobs_take(struct stream *stream, enum blob type)
{
    struct scanner scanner = {stream->blob.items, stream->blob.items + stream->blob.count, false};
    if (type == BLOB_THREAD && !take_thread(stream, &scanner))
        return false;
    if (!stream->process)
        return false;
    if (type == BLOB_FUNCTION)
        return take_function(stream, &scanner);
    if (type == BLOB_KEY)
        return values_take_key(stream, &scanner);
    if (type == BLOB_ANCESTOR)
        return take_ancestor(stream, &scanner);
    if (type == BLOB_GUEST_COST)
        return take_guest_cost(stream, &scanner);
    if (type == BLOB_DEMOTED)
        return plans_take_list(stream, &scanner);
    if (type == BLOB_LANDING && !libraries_number_landing(stream))
        return false;
    if (type != BLOB_SNAPSHOT && type != BLOB_SNAPSHOT_PIECE && type != BLOB_POKES &&
        type != BLOB_CODE && type != BLOB_LANDING && type != BLOB_REGION && type != BLOB_THREAD &&
        type != BLOB_STACK && type != BLOB_CPU_TIME)
        return false;
    const struct ingest_hooks *hooks = &stream->ingest->hooks;
    struct ingest_event event = stream_event(stream);
    if (hooks->blob)
        hooks->blob(hooks->context, &event, type, stream->blob.items, stream->blob.count);
    return true;
}
