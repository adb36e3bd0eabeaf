/* Records with no recorder: chunks are parts of a mapped file, so a crash loses none of them. */
#include <stdatomic.h>
#include <string.h>

#include "loss.h"
#include "os.h"
#include "recording.h"

struct file_recording {
    struct recording recording;
    struct raw_header *header; /* NULL if a child could not open a file of its own */
    _Atomic bool is_released;
    uint32_t owner_pid, serial;
    uint64_t nonce, granule;
    char pattern[4096], path[4096 + 256];
};

static struct file_recording *file_of(struct recording *recording)
{
    return (struct file_recording *)recording;
}

struct file_stream {
    uint32_t number, chunk_size;
};

static struct file_stream *stream_of(struct thread *thread)
{
    return (struct file_stream *)thread->stream.sink_state;
}

static bool is_opening_paused; /* for describe(), under the process lock */

static void describe(struct raw_header *fresh)
{
    os_output_describe(fresh);
    strcpy(fresh->platform, ARCH_NAME "-" OS_NAME);
    fresh->version = RAW_VERSION;
    fresh->clock = arch_clock_is_steady() ? EVENT_CLOCK_CYCLES : EVENT_CLOCK_MONOTONIC;
    fresh->regions_only = is_opening_paused;
    fresh->resolution_ticks = fresh->clock == EVENT_CLOCK_CYCLES ? arch_clock_resolution() : 1;
    fresh->start_unix_ns = os_unix_ns();
    fresh->nonce = fresh->start_unix_ns ^ (uint64_t)os_process_id() << 40;
    fresh->start_ns = os_monotonic_ns();
    fresh->start_tick = fresh->clock == EVENT_CLOCK_CYCLES ? arch_ticks() : fresh->start_ns;
    fresh->size = fresh->written = fresh->granule;
    memcpy(fresh->magic, RAW_MAGIC, sizeof fresh->magic);
}

static bool expand_pattern(struct file_recording *file, uint32_t pid)
{
    char *path = file->path;
    char digits[12], *first_digit = digits + sizeof digits - 1;
    *first_digit = 0;
    do
        *--first_digit = (char)('0' + pid % 10);
    while (pid /= 10);
    size_t length = 0;
    for (const char *at = file->pattern; *at; at++) {
        if (length + sizeof digits >= sizeof file->path)
            return false;
        if (at[0] == '%' && at[1] == 'p') {
            memcpy(path + length, first_digit, strlen(first_digit));
            length += strlen(first_digit);
            at++;
        } else {
            path[length++] = *at;
        }
    }
    path[length] = 0;
    return true;
}

static bool open_file(struct file_recording *file)
{
    file->owner_pid = os_process_id();
    is_opening_paused = file->recording.starts_paused;
    file->header =
        expand_pattern(file, file->owner_pid) ? os_output_open(file->path, describe) : NULL;
    if (!file->header) {
        os_complain("ftrace: cannot write the trace to ");
        os_complain(file->path);
        os_complain(
            ". Set FTRACE_OUTPUT to a file that can be written, and that is not in other use.\n");
        return false;
    }
    file->nonce = file->header->nonce;
    file->granule = file->header->granule;
    loss_report_to(&file->header->losses);
    return true;
}

static uint32_t join(struct recording *recording, bool *has_forgotten)
{
    /* A forked child shares its parent's file, unless the name has the process id in it. */
    struct file_recording *file = file_of(recording);
    *has_forgotten = file->owner_pid != os_process_id() && strstr(file->pattern, "%p");
    if (*has_forgotten)
        open_file(file);
    /* It must differ from the parent's, which may be in another file. */
    struct raw_header *header = file->header;
    if (header && header->processes < file->serial)
        header->processes = file->serial;
    return file->serial = header ? ++header->processes : 0;
}

static bool open_stream(struct thread *thread)
{
    struct raw_header *header = file_of(thread->recording)->header;
    *stream_of(thread) = (struct file_stream){.number = header ? ++header->streams : 0};
    return header != NULL;
}

/* Chunks start small, for threads that say little, and double. */
static bool take_chunk(struct thread *thread, struct chunk *chunk)
{
    struct file_recording *file = file_of(thread->recording);
    struct raw_header *header = file->header;
    struct file_stream *stream = stream_of(thread);
    if (stream->chunk_size < RAW_CHUNK_LIMIT)
        stream->chunk_size = stream->chunk_size ? stream->chunk_size * 2 : (uint32_t)file->granule;
    uint64_t offset = atomic_fetch_add(&header->size, stream->chunk_size);
    if (file->is_released) /* and so the offset may have come from zeros */
        return false;
    if (!os_output_map(file->path, file->nonce, offset, stream->chunk_size, &thread->window)) {
        header->losses |= LOSS_OUTPUT;
        return false;
    }
    uint64_t end = offset + stream->chunk_size, written = header->written;
    while (written < end && !atomic_compare_exchange_weak(&header->written, &written, end))
        continue;
    struct raw_chunk *raw = thread->window;
    raw->size = stream->chunk_size;
    raw->stream = stream->number;
    *chunk = (struct chunk){(uintptr_t)raw, raw->words, (raw->size - sizeof *raw) / 8};
    return true;
}

static void publish_chunk(struct thread *thread)
{
    atomic_thread_fence(memory_order_release);
    ((struct raw_chunk *)thread->window)->magic = RAW_CHUNK_MAGIC;
}

static bool is_closed(struct recording *recording)
{
    const struct raw_header *header = file_of(recording)->header;
    return !header || (header->losses & LOSS_OUTPUT);
}

static void release(struct recording *recording)
{
    struct file_recording *file = file_of(recording);
    file->is_released = true;
    for (struct thread *thread = this_process->threads; thread; thread = thread->next)
        if (thread->window)
            os_blank(thread->window, RAW_CHUNK_LIMIT);
    if (file->header)
        os_blank(file->header, file->granule);
}

struct recording *recording_open_file(const char *pattern, bool starts_paused)
{
    static const struct sink sink = {
        .join = join,
        .open_stream = open_stream,
        .take_chunk = take_chunk,
        .publish_chunk = publish_chunk,
        .is_closed = is_closed,
        .release = release,
    };
    struct file_recording *file = os_allocate(sizeof *file);
    if (!file) {
        os_complain("ftrace: there is no memory to record with. Raise ulimit -v.\n");
        return NULL;
    }
    file->recording =
        (struct recording){.sink = &sink, .policy = POLICY_TIME, .starts_paused = starts_paused};
    /* The program may change directory. */
    if (!os_absolute_path(pattern, file->pattern, sizeof file->pattern)) {
        os_complain("ftrace: the path of the trace is too long. Shorten FTRACE_OUTPUT.\n");
    } else if (open_file(file)) {
        file->recording.clock = file->header->clock;
        return recording_complete(&file->recording);
    }
    os_free(file, sizeof *file);
    return NULL;
}
