/* Three named threads, and a child process, make seeded random calls with mutual recursion. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wander.h"

static int rounds;

static void visit(unsigned *seed, int depth);

static void left(unsigned *seed, int depth)
{
    visit(seed, depth + 1);
}

static void right(unsigned *seed, int depth)
{
    pause_briefly(rand_r(seed) % 3000);
    visit(seed, depth + 1);
}

static void visit(unsigned *seed, int depth)
{
    for (int calls = rand_r(seed) % 4; calls && depth < 5; calls--)
        (rand_r(seed) % 2 ? left : right)(seed, depth);
    leaf();
}

static void *work(void *name)
{
    pthread_setname_np(pthread_self(), name);
    unsigned seed = *(unsigned char *)name;
    for (int i = 0; i < rounds; i++)
        visit(&seed, 0);
    return NULL;
}

void never_called(void) {}

int main(int argc, char **argv)
{
    rounds = argc > 1 ? atoi(argv[1]) : 50;
    if (!fork()) {
        work("child");
        return 0;
    }
    wait(NULL);
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, work, "alpha");
    pthread_create(&threads[1], NULL, work, "beta");
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    return 0;
}
