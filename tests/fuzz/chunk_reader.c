/* Feeds any words to the ingest, as the chunks of two threads that have said who they are and have
 * named some functions. Whatever it makes of them must be a file that replays without damage. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ingest/ingest.h"
#include "replay/replay.h"

enum { STREAMS = 2, FUNCTIONS = 8 };

static void feed_blob(struct stream *stream, enum blob type, const uint32_t numbers[3])
{
    uint64_t words[5] = {note_word(NOTE_BLOB, 24 << 8 | type), 0, 0, 0, note_word(NOTE_END, 0)};
    memcpy(&words[1], numbers, 3 * sizeof *numbers);
    stream_feed(stream, words, COUNT_OF(words), &(size_t){0});
}

/* Few of the fuzzer's words would name a function or a fiber that exists, so most are bent to. */
static uint64_t make_plausible(uint64_t word)
{
    if (word >> 63)
        return word;
    if (word & 3)
        return (word & ~(uint64_t)0xfffffc) | (1 + (word >> 2) % FUNCTIONS) << 2;
    return (word & (~(uint64_t)0 << EVENT_TIME_SHIFT & -(word >> 7 & 1))) | (word & 0x7f8) |
           EVENT_NOTE;
}

static void ingest_words(struct writer *writer, const uint8_t *data, size_t count)
{
    struct ingest *ingest = ingest_open(writer, 1, &(struct ingest_hooks){0});
    struct stream *streams[STREAMS];
    uint64_t *words[STREAMS];
    size_t positions[STREAMS] = {0};
    for (uint32_t s = 0; s < STREAMS; s++) {
        streams[s] = stream_open(ingest, NULL);
        feed_blob(streams[s], BLOB_THREAD, (uint32_t[]){1, 1, s});
        for (uint32_t id = 1; s == 0 && id <= FUNCTIONS; id++)
            feed_blob(streams[s], BLOB_FUNCTION, (uint32_t[]){id, id, id % 2});
        words[s] = memory_new(count + 1, sizeof **words);
        memcpy(words[s], data + s * count * 8, count * 8);
        for (size_t i = 0; i < count; i++)
            words[s][i] = make_plausible(words[s][i]);
        words[s][count] = note_word(NOTE_END, 0);
    }
    do
        for (int s = 0; s < STREAMS; s++)
            stream_feed(streams[s], words[s], count + 1, &positions[s]);
    while (ingest_end_pass(ingest, true));
    for (int s = 0; s < STREAMS; s++) {
        stream_close(streams[s]);
        free(words[s]);
    }
    ingest_close(ingest);
}

static void count_call(void *calls, struct call *call)
{
    *(uint64_t *)calls += call->flags & CALL_COUNTS;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = fdopen(memfd_create("trace", 0), "wb");
    struct writer_start start = {
        .command = (char *[]){NULL}, .host = "", .platform = "", .tick = 1};
    struct writer *writer = writer_open(file, &start);
    ingest_words(writer, data, size / 8 / STREAMS);
    bool is_sound = !writer_problem_at(writer, 0);
    writer_close(writer, &(struct writer_end){0});

    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    struct error error;
    struct trace *trace = trace_open(&(const char *){path}, 1, &error);
    uint64_t calls = 0;
    replay_in_order(trace, &(struct replay_options){0}, &(struct replay_consumer){NULL, count_call},
                    &calls);
    if (calls != trace->calls || trace->complete != is_sound)
        abort();
    trace_close(trace);
    fclose(file);
    return 0;
}
