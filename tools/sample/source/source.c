#include "sample/source/source.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "base/map.h"

enum { QUEUE_BYTES_LIMIT = 256 << 20 };

struct queue {
    ARRAY(struct report) reports;
    size_t bytes; /* of stacks */
};

struct source {
    const struct source_kind *kind;
    void *self;
    pthread_t thread;
    bool has_thread;
    atomic_bool is_closing;
    struct map noted; /* the collector's: by the sentence's address */

    pthread_mutex_t lock;
    pthread_cond_t has_collected;
    struct queue queue;
    ARRAY(pid_t) to_add;
    uint64_t collected_ns; /* when the last finished round began */
};

uint64_t source_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

struct source *source_open(pid_t pid, struct error *error)
{
    struct source *source = memory_new(1, sizeof *source);
    *source = (struct source){.lock = PTHREAD_MUTEX_INITIALIZER,
                              .has_collected = PTHREAD_COND_INITIALIZER};
    if ((source->self = source_choose(source, pid, &source->kind, error)))
        return source;
    free(source);
    return NULL;
}

void source_add(struct source *source, pid_t pid)
{
    pthread_mutex_lock(&source->lock);
    *ARRAY_ADD(source->to_add) = pid;
    pthread_mutex_unlock(&source->lock);
}

static pid_t next_to_add(struct source *source)
{
    pthread_mutex_lock(&source->lock);
    pid_t pid = source->to_add.count ? source->to_add.items[--source->to_add.count] : 0;
    pthread_mutex_unlock(&source->lock);
    return pid;
}

static void *collect(void *context)
{
    struct source *source = context;
    while (!source->is_closing) {
        uint64_t began = source_now_ns();
        for (pid_t pid; (pid = next_to_add(source));)
            source->kind->add(source->self, pid);
        source->kind->collect(source->self);
        pthread_mutex_lock(&source->lock);
        source->collected_ns = began;
        pthread_cond_signal(&source->has_collected);
        pthread_mutex_unlock(&source->lock);
    }
    source->kind->close(source->self);
    return NULL;
}

void source_start(struct source *source)
{
    sigset_t all, original;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &original);
    source->has_thread = pthread_create(&source->thread, NULL, collect, source) == 0;
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    if (!source->has_thread)
        source_note(source, "Nothing was sampled: the recorder could not start a thread. Raise "
                            "`ulimit -u`.");
}

static bool enqueue(struct source *source, const struct report *report)
{
    pthread_mutex_lock(&source->lock);
    bool has_room = !report->state || source->queue.bytes < QUEUE_BYTES_LIMIT;
    if (has_room) {
        *ARRAY_ADD(source->queue.reports) = *report;
        source->queue.bytes += report->state ? sizeof *report->state + report->state->size : 0;
    }
    pthread_mutex_unlock(&source->lock);
    return has_room;
}

void source_note(struct source *source, const char *sentence)
{
    if (map_get(&source->noted, (uintptr_t)sentence))
        return;
    map_put(&source->noted, (uintptr_t)sentence, true);
    enqueue(source, &(struct report){REPORT_NOTE, .text = memory_format("%s", sentence)});
}

void source_post(struct source *source, const struct report *report)
{
    if (enqueue(source, report))
        return;
    free(report->state);
    source_note(source, "The recorder fell behind and dropped samples, so sampled times are too "
                        "low. Leave it a core.");
}

void source_hurry(struct source *source)
{
    uint64_t now = source_now_ns();
    pthread_mutex_lock(&source->lock);
    while (source->has_thread && source->collected_ns < now)
        pthread_cond_wait(&source->has_collected, &source->lock);
    pthread_mutex_unlock(&source->lock);
}

void source_take(struct source *source, void (*take)(void *context, const struct report *report),
                 void *context)
{
    pthread_mutex_lock(&source->lock);
    struct queue queue = source->queue;
    source->queue = (struct queue){0};
    pthread_mutex_unlock(&source->lock);
    for (size_t i = 0; i < queue.reports.count; i++)
        take(context, &queue.reports.items[i]);
    free(queue.reports.items);
}

void report_free(const struct report *report)
{
    free(report->text);
    free(report->file);
    free(report->state);
}

void source_close(struct source *source)
{
    source->is_closing = true;
    if (source->has_thread)
        pthread_join(source->thread, NULL);
    else
        source->kind->close(source->self);
    for (size_t i = 0; i < source->queue.reports.count; i++)
        report_free(&source->queue.reports.items[i]);
    free(source->queue.reports.items);
    free(source->to_add.items);
    map_free(&source->noted);
    free(source);
}
