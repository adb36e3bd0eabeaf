#include "ingest/raw_file.h"

#include <errno.h>
#include <string.h>

#include "ingest/ingest.h"

enum { PAGE = 4096 };

struct raw_extent {
    uint64_t offset, size;
};

struct raw_stream {
    ARRAY(struct raw_extent) chunks;
    size_t next, position;
    struct stream *stream;
    uint8_t *memory;         /* of the chunk that is being read */
    struct raw_chunk *chunk; /* within it, at a page boundary as it was when written */
    bool is_finished;
};

struct converter {
    FILE *file;
    struct writer *writer;
    struct ingest *ingest;
    ARRAY(struct raw_stream) streams;
    uint64_t start_ns, latest_ns;
    bool is_cut;
};

static void take_clocks(void *context, uint64_t tick, uint64_t low_ns)
{
    struct converter *converter = context;
    uint64_t ns = converter->start_ns + low_bits(low_ns - converter->start_ns, NOTE_VALUE_BITS);
    if (ns > converter->latest_ns) {
        converter->latest_ns = ns;
        writer_set_clocks(converter->writer, tick, ns);
    }
}

static bool read_at(FILE *file, uint64_t offset, void *to, size_t size)
{
    return fseeko(file, (off_t)offset, SEEK_SET) == 0 && fread(to, 1, size, file) == size;
}

/* Space that a dying thread took and never used is zero, and is skipped. */
static void find_chunks(struct converter *converter, uint64_t size, uint32_t granule)
{
    struct map by_number = {0};
    struct raw_chunk chunk;
    for (uint64_t offset = granule; read_at(converter->file, offset, &chunk, sizeof chunk);) {
        bool has_size = chunk.size && chunk.size % granule == 0 && chunk.size <= RAW_CHUNK_LIMIT &&
                        chunk.size <= size - offset;
        /* One with a size and no magic was being readied when its thread or the recording ended. */
        if (chunk.magic != RAW_CHUNK_MAGIC || !has_size) {
            converter->is_cut |= chunk.magic != 0;
            offset += !chunk.magic && has_size ? chunk.size : granule;
            continue;
        }
        if (!map_get(&by_number, chunk.stream)) {
            *ARRAY_ADD(converter->streams) = (struct raw_stream){0};
            map_put(&by_number, chunk.stream, converter->streams.count);
        }
        struct raw_stream *stream =
            &converter->streams.items[map_get(&by_number, chunk.stream) - 1];
        *ARRAY_ADD(stream->chunks) = (struct raw_extent){offset, chunk.size};
        offset += chunk.size;
    }
    map_free(&by_number);
}

static void drop_chunk(struct raw_stream *raw)
{
    free(raw->memory);
    raw->memory = NULL;
    raw->position = 0;
}

/* Feeds the stream until it stalls or ends. */
static void feed(struct converter *converter, struct raw_stream *raw)
{
    if (!raw->stream)
        raw->stream = stream_open(converter->ingest, NULL);
    enum stream_status status = STREAM_CHUNK_END;
    while (status == STREAM_CHUNK_END && raw->next < raw->chunks.count) {
        struct raw_extent extent = raw->chunks.items[raw->next];
        if (!raw->memory) {
            raw->memory = memory_new(extent.size + PAGE, 1);
            raw->chunk = (struct raw_chunk *)(raw->memory + -(uintptr_t)raw->memory % PAGE);
            converter->is_cut |= !read_at(converter->file, extent.offset, raw->chunk, extent.size);
        }
        size_t count = (extent.size - sizeof *raw->chunk) / sizeof *raw->chunk->words;
        status = stream_feed(raw->stream, raw->chunk->words, count, &raw->position);
        if (status == STREAM_STALLED)
            return;
        drop_chunk(raw);
        raw->next++;
    }
    converter->is_cut |= raw->next < raw->chunks.count;
    raw->is_finished = true;
    /* One that is inside a call lasts as long as its process, whose end may be in a later one. */
    if (!stream_top(raw->stream).depth) {
        stream_close(raw->stream);
        raw->stream = NULL;
    }
}

static void feed_all(struct converter *converter)
{
    do {
        for (size_t i = 0; i < converter->streams.count; i++)
            if (!converter->streams.items[i].is_finished)
                feed(converter, &converter->streams.items[i]);
    } while (ingest_end_pass(converter->ingest, true));
    for (size_t i = 0; i < converter->streams.count; i++) {
        if (converter->streams.items[i].stream)
            stream_close(converter->streams.items[i].stream);
        free(converter->streams.items[i].chunks.items);
    }
    free(converter->streams.items);
}

static struct writer *open_writer(struct raw_header *header, FILE *to)
{
    header->platform[sizeof header->platform - 1] = header->host[sizeof header->host - 1] = 0;
    header->command[sizeof header->command - 1] = 0;
    ARRAY(char *) command = {0};
    size_t size = MIN(header->command_size, sizeof header->command);
    for (size_t at = 0; at < size; at += strlen(header->command + at) + 1)
        *ARRAY_ADD(command) = header->command + at;
    *ARRAY_ADD(command) = NULL;
    struct writer_start start = {
        .command = command.items,
        .host = header->host,
        .platform = header->platform,
        .unix_ns = header->start_unix_ns,
        .tick = header->start_tick,
        .ns = header->start_ns,
        .clock = header->clock == EVENT_CLOCK_CYCLES ? TRACE_CLOCK_CYCLES : TRACE_CLOCK_MONOTONIC,
        .regions_only = header->regions_only,
    };
    struct writer *writer = writer_open(to, &start);
    free(command.items);
    return writer;
}

static bool convert(FILE *raw, uint64_t size, FILE *to, const char *path, struct error *error)
{
    struct raw_header header;
    bool has_header = read_at(raw, 0, &header, sizeof header);
    if (has_header && header.version > RAW_VERSION)
        return fail(error, "%s has a format newer than this ftrace reads. Upgrade ftrace.", path);
    if (!has_header || !header.granule || header.granule % PAGE)
        return fail(error, "%s is cut or damaged at its very start. Record it again.", path);

    struct converter converter = {.file = raw, .start_ns = header.start_ns};
    converter.writer = open_writer(&header, to);
    struct ingest_hooks hooks = {.context = &converter, .clocks = take_clocks};
    converter.ingest = ingest_open(converter.writer, header.start_tick, &hooks);
    converter.is_cut = size < header.written;
    find_chunks(&converter, size, header.granule);
    feed_all(&converter);
    ingest_losses(converter.ingest, header.losses);
    if (converter.is_cut)
        writer_problem(converter.writer, "The file is cut or damaged, and calls are missing.");
    ingest_close(converter.ingest);
    struct writer_end end = {.resolution_ticks = header.resolution_ticks};
    int failure = writer_close(converter.writer, &end).failure;
    if (failure)
        return fail(error, "cannot write a temporary file to read %s: %s.", path,
                    strerror(failure));
    return true;
}

const struct trace_converter raw_file_converter = {RAW_MAGIC, convert};
