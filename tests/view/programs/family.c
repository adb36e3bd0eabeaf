/* Usage: family processes|threads. The first renames, forks, execs, and has a child crash. The
 * second runs two busy threads and 200 idle ones, and crashes. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { BUSY = 2, IDLE = 200 };

static void rest(void)
{
    usleep(1000);
}

static void crash(int depth)
{
    if (depth)
        crash(depth - 1);
    abort();
}

static void *toil(void *unused)
{
    prctl(PR_SET_NAME, "toiler");
    struct timespec used = {0};
    while (used.tv_nsec < 200000000)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}

static void *idle(void *name)
{
    prctl(PR_SET_NAME, name);
    rest();
    return NULL;
}

static void run_threads(void)
{
    pthread_t threads[BUSY + IDLE];
    for (int i = 0; i < BUSY + IDLE; i++)
        pthread_create(&threads[i], NULL, i < BUSY ? toil : idle, i == 150 ? "needle" : "pool");
    for (int i = 0; i < BUSY + IDLE; i++)
        pthread_join(threads[i], NULL);
    crash(2);
}

static void run_processes(const char *program)
{
    if (fork() == 0) {
        prctl(PR_SET_NAME, "doomed");
        rest();
        crash(0);
    }
    wait(NULL);
    if (fork() == 0) {
        rest();
        execl(program, program, NULL);
    }
    wait(NULL);
    prctl(PR_SET_NAME, "elder");
    rest();
}

int main(int argc, char **argv)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (argc > 1 && strcmp(argv[1], "threads") == 0)
        run_threads();
    else if (argc > 1)
        run_processes(argv[0]);
    return 0;
}
