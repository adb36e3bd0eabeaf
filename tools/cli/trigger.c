#include "cli/trigger.h"

#include <string.h>

#include "base/text.h"

enum { DEFAULT_MOST_SNAPSHOTS = 10, MOST_SNAPSHOTS = 10000 };

/* A name may hold a '>' too, and a time may not. */
static struct record_trigger parse(const char *text)
{
    const char *sign = strrchr(text, '>');
    char *name = text_trimmed(text, sign ? (size_t)(sign - text) : 0);
    if (!sign || !*name)
        options_reject("--trigger takes a function and a time, in quotes, as in --trigger "
                       "'handle > 50ms', not '%s'.",
                       text);
    const char *rest = sign + 1 + (sign[1] == '=');
    char *time = text_trimmed(rest, strlen(rest));
    struct record_trigger trigger = {.name = name};
    const char *expected = options_store(
        &(struct cli_option){.type = OPTION_DURATION, .target = &trigger.limit_ns}, time);
    if (expected)
        options_reject("--trigger '%s' must end with %s.", text, expected);
    free(time);
    return trigger;
}

void trigger_take(text_list texts, uint64_t most_snapshots, text_list *keep,
                  struct record_options *settings)
{
    bool has_most = most_snapshots != TRIGGER_MOST_NOT_GIVEN;
    struct record_trigger *triggers = memory_new(texts.count + 1, sizeof *triggers);
    settings->triggers = triggers;
    settings->trigger_count = texts.count;
    for (size_t i = 0; i < texts.count; i++) {
        triggers[i] = parse(texts.items[i]);
        if (settings->budget)
            *ARRAY_ADD(*keep) = triggers[i].name;
    }
    if (settings->budget) {
        settings->keep = keep->items;
        settings->keep_count = keep->count;
    }
    if (!settings->ring_bytes && (texts.count || has_most))
        options_reject("%s is for the flight recorder. Add --ring, as in --ring 64M.",
                       texts.count ? "--trigger" : "--max-snapshots");
    if (has_most && (most_snapshots > MOST_SNAPSHOTS || (!most_snapshots && texts.count)))
        options_reject("--max-snapshots must be from %d to %s.", texts.count != 0,
                       text_count(MOST_SNAPSHOTS).text);
    if (settings->ring_bytes && !settings->watcher)
        settings->most_snapshots = has_most ? most_snapshots : DEFAULT_MOST_SNAPSHOTS;
}

void trigger_free(struct record_options *settings)
{
    for (size_t i = 0; i < settings->trigger_count; i++)
        free((void *)settings->triggers[i].name);
    free((void *)settings->triggers);
}
