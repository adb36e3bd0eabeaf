#include "story.h"

#include <ctype.h>
#include <string.h>

#include "ingest/encoder.h"
#include "trace/sample_writer.h"

enum { START_TICK = 1000000, US = 1000 };
static const char letters[] = "ABCDEFGabcdefg0123";

struct teller {
    struct encoder encoder;
    uint64_t counted_tick;
    struct sample_track track;
};

uint32_t story_function(char letter)
{
    return (uint32_t)(strchr(letters, letter) - letters);
}

static void demote(struct encoder *encoder, uint32_t function, bool may_hide_callers)
{
    encoder_policy(encoder, function, ENCODER_COUNTED, may_hide_callers);
    for (size_t at = encoder->stack.depth; at; at--)
        if (encoder->stack.frames[at].function == function)
            encoder_close(encoder, at, CLOSE_DEMOTED);
}

static void add_sample(struct teller *teller, const char *word)
{
    struct sample_frame frames[32];
    struct sample sample = {teller->encoder.tick - 1, 100 * US, .file = "story.c",
                            .frames = frames};
    sample.is_cut = *word == '~';
    sample.is_in_runtime = *word == '*';
    for (word += sample.is_cut || sample.is_in_runtime; isalpha(*word); word++)
        frames[sample.depth++] = (struct sample_frame){story_function(*word)};
    if (*word == ':')
        sample.line = (uint32_t)strtoul(word + 1, NULL, 10);
    sample_track_add(&teller->track, teller->encoder.group->writer, &sample);
}

static void tell(struct teller *teller, const char *word)
{
    struct encoder *encoder = &teller->encoder;
    switch (*word) {
    case '+':
        encoder_enter(encoder, story_function(word[1]), true);
        break;
    case '-':
        encoder_close(encoder, encoder->stack.depth, CLOSE_RETURNED);
        break;
    case '=':
        encoder_leaf(encoder, story_function(word[1]));
        break;
    case '|':
        encoder_flush(encoder, true);
        break;
    case 'v':
    case '.':
        demote(encoder, story_function(word[1]), *word == 'v');
        break;
    case '^':
        encoder_policy(encoder, story_function(word[1]), ENCODER_TIMED, false);
        break;
    case '#': {
        struct trace_count count = {story_function(word[1]), strtoull(word + 2, NULL, 10)};
        encoder_counts(encoder, &count, 1, teller->counted_tick, encoder->tick);
        teller->counted_tick = encoder->tick;
        break;
    }
    case '@':
        encoder->tick += 100 * (uint64_t)US;
        /* fall through */
    case '!':
        add_sample(teller, word + 1);
        break;
    case 'x':
        for (size_t at = encoder->stack.depth; at; at--) {
            if (encoder->stack.frames[at].function == story_function(word[1])) {
                encoder_close(encoder, at, CLOSE_RETURNED);
                break;
            }
        }
        break;
    case 'z':
        encoder_pass_time(encoder, SYMBOL_TICK);
        encoder->tick += US * strtoull(word + 1, NULL, 10);
        encoder_off_cpu(encoder, US * strtoull(word + 1, NULL, 10));
        break;
    default:
        encoder->tick += US * strtoull(word, NULL, 10);
    }
}

struct trace *story_open(const char *path, const char *story, uint64_t ring_bytes)
{
    FILE *file = fopen(path, "wb");
    struct writer_start start = {.command = (char *[]){"story", NULL},
                                 .host = "",
                                 .platform = "",
                                 .tick = START_TICK,
                                 .ns = START_TICK,
                                 .clock = TRACE_CLOCK_MONOTONIC,
                                 .ring_bytes = ring_bytes,
                                 .budget = 0.1};
    struct encoder_group group = {.writer = writer_open(file, &start)};
    for (const char *letter = letters; *letter; letter++) {
        const char name[] = {*letter, 0};
        enum function_kind kind = isdigit(*letter)   ? FUNCTION_GUEST
                                  : islower(*letter) ? FUNCTION_SAMPLED
                                                     : FUNCTION_NATIVE;
        writer_function(group.writer,
                        &(struct trace_function){name, name, "story.c", "story", .kind = kind});
    }
    struct teller teller = {.counted_tick = START_TICK,
                            .track = {1, 1, 100, 100, "story", "story", START_TICK, START_TICK}};
    encoder_init(&teller.encoder, &group);
    teller.encoder.identity = (struct thread_identity){1, 1, 100, 100, "story", "story"};
    teller.encoder.tick = START_TICK;
    for (const char *word = story; *word; word += strcspn(word, " "), word += strspn(word, " "))
        tell(&teller, word);
    sample_track_finish(&teller.track, group.writer, teller.encoder.tick);
    encoder_finish(&teller.encoder);
    writer_close(group.writer, &(struct writer_end){0});
    fclose(file);
    return trace_open(&path, 1, &(struct error){0});
}
