/* Records with no recorder: chunks are parts of a mapped file, so a crash loses none of them. */
#include <stdatomic.h>
#include <string.h>

#include "arch.h"
#include "os.h"
#include "sink.h"

static struct sink sink;
static struct raw_header *header;
static char pattern[4096], path[4096 + 256];
static uint32_t owner_pid;
static uint64_t nonce, granule;

struct file_stream {
    uint32_t number, chunk_size;
};

static struct file_stream *stream_of(struct thread *thread)
{
    return (struct file_stream *)thread->sink_state;
}

static void describe(struct raw_header *fresh)
{
    os_output_describe(fresh);
    strcpy(fresh->platform, ARCH_NAME "-" OS_NAME);
    fresh->version = RAW_VERSION;
    fresh->clock = arch_clock_is_steady() ? EVENT_CLOCK_CYCLES : EVENT_CLOCK_MONOTONIC;
    fresh->regions_only = sink.starts_paused;
    fresh->resolution_ticks = fresh->clock == EVENT_CLOCK_CYCLES ? arch_clock_resolution() : 1;
    fresh->start_unix_ns = os_unix_ns();
    fresh->nonce = fresh->start_unix_ns ^ (uint64_t)os_process_id() << 40;
    fresh->start_ns = os_monotonic_ns();
    fresh->start_tick = fresh->clock == EVENT_CLOCK_CYCLES ? arch_ticks() : fresh->start_ns;
    fresh->size = fresh->written = fresh->granule;
    memcpy(fresh->magic, RAW_MAGIC, sizeof fresh->magic);
}

static bool expand_pattern(uint32_t pid)
{
    char digits[12], *first_digit = digits + sizeof digits - 1;
    *first_digit = 0;
    do
        *--first_digit = (char)('0' + pid % 10);
    while (pid /= 10);
    size_t length = 0;
    for (const char *at = pattern; *at; at++) {
        if (length + sizeof digits >= sizeof path)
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

static bool open_file(void)
{
    owner_pid = os_process_id();
    header = expand_pattern(owner_pid) ? os_output_open(path, describe) : NULL;
    if (!header) {
        os_complain("ftrace: cannot write the trace to ");
        os_complain(path);
        os_complain(". Set FTRACE_OUTPUT to a file in a folder that can be written.\n");
        return false;
    }
    nonce = header->nonce;
    granule = header->granule;
    sink.clock = header->clock;
    return true;
}

static uint32_t new_process(void)
{
    /* A forked child shares its parent's file, unless the name has the process id in it. */
    if (owner_pid != os_process_id() && strstr(pattern, "%p"))
        open_file();
    /* It must differ from the parent's, which may be in another file. */
    static uint32_t serial;
    if (header && header->processes < serial)
        header->processes = serial;
    return serial = header ? ++header->processes : 0;
}

static bool open_stream(struct thread *thread)
{
    *stream_of(thread) = (struct file_stream){.number = header ? ++header->streams : 0};
    return header != NULL;
}

static void lose(uint32_t losses)
{
    if (header)
        header->losses |= losses;
}

/* Chunks start small, for threads that say little, and double. */
static bool take_chunk(struct thread *thread, struct chunk *chunk)
{
    struct file_stream *stream = stream_of(thread);
    if (stream->chunk_size < RAW_CHUNK_LIMIT)
        stream->chunk_size = stream->chunk_size ? stream->chunk_size * 2 : (uint32_t)granule;
    uint64_t offset = atomic_fetch_add(&header->size, stream->chunk_size);
    if (!os_output_map(path, nonce, offset, stream->chunk_size, &thread->window)) {
        lose(LOSS_OUTPUT);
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

static bool is_closed(void)
{
    return !header || (header->losses & LOSS_OUTPUT);
}

const struct sink *file_sink_open(const char *name, bool starts_paused)
{
    sink = (struct sink){
        .starts_paused = starts_paused,
        .new_process = new_process,
        .open_stream = open_stream,
        .take_chunk = take_chunk,
        .publish_chunk = publish_chunk,
        .is_closed = is_closed,
        .lose = lose,
    };
    /* The program may change directory. */
    if (!os_absolute_path(name, pattern, sizeof pattern)) {
        os_complain("ftrace: the path of the trace is too long. Shorten FTRACE_OUTPUT.\n");
        return NULL;
    }
    return open_file() ? &sink : NULL;
}
