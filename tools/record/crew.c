#include "record/crew.h"

#include <pthread.h>
#include <sched.h>

#include "base/memory.h"
#include "base/processors.h"

enum { MOST_THREADS = 32 };

struct crew {
    pthread_t threads[MOST_THREADS];
    size_t count, most;

    pthread_mutex_t lock;
    pthread_cond_t has_jobs, is_done;
    struct crew_work work;
    size_t next;
    _Atomic size_t unfinished;
    bool is_closing;
};

struct crew *crew_open(void)
{
    size_t processors = processor_count();
    if (processors < 2)
        return NULL;
    struct crew *crew = memory_new(1, sizeof *crew);
    crew->most = MIN(processors, MOST_THREADS);
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->has_jobs, NULL);
    pthread_cond_init(&crew->is_done, NULL);
    return crew;
}

static void *serve(void *argument)
{
    struct crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    while (!crew->is_closing) {
        if (crew->next == crew->work.count) {
            pthread_cond_wait(&crew->has_jobs, &crew->lock);
            continue;
        }
        size_t index = crew->next++;
        pthread_mutex_unlock(&crew->lock);
        crew->work.job(crew->work.context, index);
        pthread_mutex_lock(&crew->lock);
        if (--crew->unfinished == 0)
            pthread_cond_signal(&crew->is_done);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

bool crew_run(struct crew *crew, const struct crew_work *work)
{
    while (crew->count < MIN(work->count, crew->most)) {
        if (pthread_create(&crew->threads[crew->count], NULL, serve, crew) == 0)
            crew->count++;
        else
            crew->most = crew->count;
    }
    if (!crew->count)
        return false;
    pthread_mutex_lock(&crew->lock);
    crew->work = *work;
    crew->next = 0;
    crew->unfinished = work->count;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->has_jobs);
    while (crew->unfinished && work->meanwhile(work->context))
        sched_yield();
    pthread_mutex_lock(&crew->lock);
    while (crew->unfinished)
        pthread_cond_wait(&crew->is_done, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
    return true;
}

void crew_close(struct crew *crew)
{
    if (!crew)
        return;
    pthread_mutex_lock(&crew->lock);
    crew->is_closing = true;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->has_jobs);
    for (size_t i = 0; i < crew->count; i++)
        pthread_join(crew->threads[i], NULL);
    pthread_cond_destroy(&crew->is_done);
    pthread_cond_destroy(&crew->has_jobs);
    pthread_mutex_destroy(&crew->lock);
    free(crew);
}
