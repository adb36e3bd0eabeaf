#include "random_run.h"

#include <string.h>

#include "ingest/ingest.h"

enum { START_TICK = 1000000, GAP = 1 << 17 };

struct maker {
    ARRAY(uint64_t) words;
    struct random_run run;
    uint64_t state, clock, ns;
};

uint64_t random_below(uint64_t *state, uint64_t limit)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (*state >> 16) % limit;
}

static void add_blob(struct maker *maker, enum blob type, const uint32_t numbers[3],
                     const char *name, int copies)
{
    char bytes[128] = {0};
    size_t size = 3 * sizeof *numbers;
    memcpy(bytes, numbers, size);
    for (; copies; copies--, size += strlen(name) + 1)
        memcpy(bytes + size, name, strlen(name) + 1);
    *ARRAY_ADD(maker->words) = note_word(NOTE_BLOB, size << 8 | type);
    for (size_t at = 0; at < size; at += 8)
        memcpy(ARRAY_ADD(maker->words), bytes + at, 8);
}

static void pass_time(struct maker *maker)
{
    uint64_t kind = random_below(&maker->state, 1000);
    uint64_t limit = kind < 900 ? 100 : kind < 990 ? GAP : kind < 998 ? 1u << 30 : 20000000000000;
    uint64_t step = random_below(&maker->state, limit);
    if (kind == 0) {
        maker->clock -= random_below(&maker->state, maker->clock);
    } else {
        maker->clock += step;
        maker->ns += step;
    }
    if (kind == 0 || step >= GAP)
        *ARRAY_ADD(maker->words) = note_word(NOTE_TIME, maker->clock);
}

static void add_event(struct maker *maker, uint32_t function, unsigned kind)
{
    pass_time(maker);
    *ARRAY_ADD(maker->words) =
        maker->clock << EVENT_TIME_SHIFT | (uint64_t)(function + 1) << EVENT_FUNCTION_SHIFT | kind;
    if (kind != EVENT_EXIT)
        *ARRAY_ADD(maker->run.events) = (struct expected_event){function, true, maker->ns};
    if (kind != EVENT_ENTER)
        *ARRAY_ADD(maker->run.events) = (struct expected_event){function, false, maker->ns};
    maker->run.calls += kind != EVENT_EXIT;
}

static void add_tree(struct maker *maker, size_t events, uint32_t functions)
{
    ARRAY(uint32_t) stack = {0};
    for (size_t i = 0; i < events || stack.count; i++) {
        /* The stack swells and shrinks in long waves. */
        uint64_t roll = random_below(&maker->state, 100) + (i / 5000 % 2 ? 6 : 0);
        uint32_t function = (uint32_t)random_below(&maker->state, roll % 2 ? 5 : functions);
        if (stack.count && (i >= events || roll >= 58))
            add_event(maker, stack.items[--stack.count], EVENT_EXIT);
        else if (roll < 13)
            add_event(maker, function, EVENT_LEAF);
        else
            add_event(maker, *ARRAY_ADD(stack) = function, EVENT_ENTER);
    }
    free(stack.items);
}

struct random_run random_run_write(const char *path, uint64_t seed, size_t events,
                                   uint32_t functions)
{
    struct maker maker = {.state = seed, .clock = START_TICK};
    add_blob(&maker, BLOB_THREAD, (uint32_t[]){1, 100, 100}, "random", 2);
    for (uint32_t i = 0; i < functions; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%u", i);
        add_blob(&maker, BLOB_FUNCTION, (uint32_t[]){i + 1, i, 0}, name, 4);
    }
    *ARRAY_ADD(maker.words) = note_word(NOTE_TIME, maker.clock);
    add_tree(&maker, events, functions);
    *ARRAY_ADD(maker.words) = note_word(NOTE_END, 0);

    FILE *file = fopen(path, "wb");
    struct writer_start start = {.command = (char *[]){"random", NULL},
                                 .host = "",
                                 .platform = "",
                                 .tick = START_TICK,
                                 .ns = START_TICK,
                                 .clock = TRACE_CLOCK_MONOTONIC};
    struct writer *writer = writer_open(file, &start);
    struct ingest *ingest = ingest_open(writer, START_TICK, &(struct ingest_hooks){0});
    struct stream *stream = stream_open(ingest, NULL);
    stream_feed(stream, maker.words.items, maker.words.count, &(size_t){0});
    stream_close(stream);
    ingest_close(ingest);
    writer_close(writer, &(struct writer_end){0});
    fclose(file);
    free(maker.words.items);
    return maker.run;
}
