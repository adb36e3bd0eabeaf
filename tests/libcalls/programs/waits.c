/* Its threads block until it reads a line. The argument is the kind of mutex: plain, robust or
 * inheriting; or else it asks for a deadlock. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t first, second;
static sem_t is_held;
static pthread_barrier_t both_hold;

static void await_line(void)
{
    char byte;
    if (read(STDIN_FILENO, &byte, 1) != 1)
        exit(1);
}

static void refresh_cache(void)
{
    pthread_mutex_lock(&first);
    sem_post(&is_held);
    await_line();
    pthread_mutex_unlock(&first);
}

static void *holder(void *unused)
{
    pthread_setname_np(pthread_self(), "keeper");
    refresh_cache();
    return unused;
}

static void look_up(void)
{
    pthread_mutex_lock(&first);
    pthread_mutex_unlock(&first);
}

static void *serve(void *unused)
{
    look_up();
    return unused;
}

static void lock_both(pthread_mutex_t *one, pthread_mutex_t *other)
{
    pthread_mutex_lock(one);
    pthread_barrier_wait(&both_hold);
    pthread_mutex_lock(other);
}

static void *forwards(void *unused)
{
    lock_both(&first, &second);
    return unused;
}

static void *backwards(void *unused)
{
    lock_both(&second, &first);
    return unused;
}

static void await_end(pthread_t thread)
{
    pthread_join(thread, NULL);
}

int main(int count, char **arguments)
{
    char kind = count > 1 ? *arguments[1] : 'p';
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    if (kind == 'r')
        pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    if (kind == 'i')
        pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&first, &attributes);
    pthread_mutex_init(&second, NULL);
    sem_init(&is_held, 0, 0);
    pthread_barrier_init(&both_hold, NULL, 2);

    pthread_t threads[2];
    pthread_create(&threads[0], NULL, kind == 'd' ? forwards : holder, NULL);
    if (kind != 'd')
        sem_wait(&is_held);
    pthread_create(&threads[1], NULL, kind == 'd' ? backwards : serve, NULL);
    puts("started");
    fflush(stdout);
    if (kind == 'd') {
        await_line();
        return 0;
    }
    await_end(threads[1]);
    await_end(threads[0]);
    return 0;
}
