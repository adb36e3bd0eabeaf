#include "record/deaths.h"

#include <stdio.h>
#include <string.h>

#include "base/bytes.h"
#include "base/text.h"
#include "record/host.h"

/* A default stack holds this many frames of 1.6 KB, and few programs mean to go so deep. */
enum { VERY_DEEP = 5000 };

/* The kernel does not say which thread took the signal, so this is the one that ran last. */
struct last_words {
    uint32_t process;
    size_t threads; /* that had frames open */
    struct stream_top top;
};

static struct last_words *words_of(const struct deaths *deaths, uint32_t pid)
{
    return (void *)(uintptr_t)map_get(&deaths->by_pid, pid);
}

void deaths_note_thread(struct deaths *deaths, uint32_t process, uint32_t pid,
                        struct stream_top top)
{
    struct last_words *words = words_of(deaths, pid);
    if (!words) {
        words = memory_new(1, sizeof *words);
        map_put(&deaths->by_pid, pid, (uintptr_t)words);
    }
    if (process > words->process)
        *words = (struct last_words){.process = process};
    if (process < words->process || !top.depth)
        return;
    words->threads++;
    if (top.tick >= words->top.tick)
        words->top = top;
}

static void describe_place(struct bytes *text, const struct last_words *words, int signal,
                           const struct function_table *table)
{
    const struct trace_function *function = &table->functions.items[words->top.function];
    bytes_print(text, " in %.900s", function->name);
    if (*function->file)
        bytes_print(text, " (%.300s:%u)", function->file, function->line);
    if (words->threads > 1)
        bytes_print(text, ", on the last of its %zu threads to run", words->threads);
    if (words->top.depth >= VERY_DEEP && host_signal_may_be_full_stack(signal))
        bytes_print(text,
                    ", %s calls deep. If it relies on tail calls, rebuild it with "
                    "-fplugin-arg-ftrace-tail-calls=keep:GLOB, where GLOB names those functions",
                    text_count(words->top.depth).text);
}

void deaths_describe(const struct deaths *deaths, const struct child *child, const char *command,
                     const struct function_table *table, struct error *sentence)
{
    struct killed killed = {child->pid, child->exit_status < 0 ? -child->exit_status : 0};
    size_t kept = MIN(child->killed_count, COUNT_OF(child->killed));
    for (size_t age = 1; age <= kept && !killed.signal; age++) {
        struct killed orphan = child->killed[(child->killed_count - age) % COUNT_OF(child->killed)];
        if (words_of(deaths, (uint32_t)orphan.pid))
            killed = orphan;
    }
    *sentence->message = 0;
    if (!killed.signal)
        return;
    struct bytes text = {0};
    if (killed.pid != child->pid)
        bytes_print(&text, "process %d, left running by %.300s,", (int)killed.pid, command);
    else
        bytes_print(&text, "%.300s", command);
    bytes_print(&text, " was killed by ");
    host_describe_signal(&text, killed.signal);
    const struct last_words *words = words_of(deaths, (uint32_t)killed.pid);
    if (words && words->threads)
        describe_place(&text, words, killed.signal, table);
    fail(sentence, "%s.", (const char *)text.items);
    free(text.items);
}

void deaths_free(struct deaths *deaths)
{
    map_free_with(&deaths->by_pid, free);
}
