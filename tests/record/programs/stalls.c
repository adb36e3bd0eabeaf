/* Programs that stall, hang or crash, by the name in argv[1]. Those that must be looked at while
 * they hang say "ready", and go on when their input ends. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink;
static pthread_barrier_t both;

static void before(void)
{
    sink++;
}

static void after(void)
{
    sink++;
}

static void busy(void)
{
    sink++;
}

static void flood(long calls)
{
    for (long i = 0; i < calls; i++)
        busy();
}

static void await_input(void)
{
    puts("ready");
    fflush(stdout);
    getchar();
}

static void handle(int ms)
{
    if (ms < 0)
        await_input();
    else if (ms)
        usleep(ms * 1000);
}

static void lock(pthread_mutex_t *mutex)
{
    pthread_barrier_wait(&both);
    pthread_mutex_lock(mutex);
}

static void *take_both(void *backward)
{
    static pthread_mutex_t mutexes[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_lock(&mutexes[backward != NULL]);
    lock(&mutexes[backward == NULL]);
    return NULL;
}

static void *spin(void *unused)
{
    pthread_barrier_wait(&both);
    while (sink >= 0)
        continue;
    return unused;
}

/* Two threads deadlock, and a third may spin. The program exits soon, or when told. */
static void deadlock(const char *how)
{
    pthread_t thread;
    int spins = !strcmp(how, "spin");
    pthread_barrier_init(&both, NULL, 3 + spins);
    pthread_create(&thread, NULL, take_both, NULL);
    pthread_create(&thread, NULL, take_both, &thread);
    if (spins)
        pthread_create(&thread, NULL, spin, NULL);
    pthread_barrier_wait(&both);
    if (!strcmp(how, "flood"))
        for (int i = 0; i < 120; i++, usleep(10000))
            flood(100000);
    else if (strcmp(how, "exit") != 0)
        await_input();
    else
        usleep(300000);
}

static void serve(int slow_calls, int ms, long noise)
{
    for (int i = 0; i < slow_calls; i++) {
        flood(noise);
        for (int fast = 0; fast < 100; fast++)
            handle(0);
        before();
        handle(ms);
        after();
        flood(noise);
    }
}

static void *be_quiet(void *stays)
{
    before();
    after();
    pthread_barrier_wait(&both);
    if (stays)
        pause();
    return NULL;
}

static void *run_flood(void *calls)
{
    flood((long)calls);
    return NULL;
}

static void crowd(int threads, long calls)
{
    pthread_t ids[64];
    for (int i = 0; i < threads; i++)
        pthread_create(&ids[i], NULL, run_flood, (void *)calls);
    while (threads--)
        pthread_join(ids[threads], NULL);
}

static void drown(void)
{
    pthread_t thread;
    pthread_barrier_init(&both, NULL, 3);
    pthread_create(&thread, NULL, be_quiet, &thread);
    pthread_create(&thread, NULL, be_quiet, NULL);
    pthread_barrier_wait(&both);
    pthread_join(thread, NULL);
    for (int i = 0; i < 5; i++) {
        usleep(10000);
        kill(getppid(), SIGUSR1);
        flood(1000000);
    }
}

static void die(char how)
{
    if (how == 's')
        raise(SIGSEGV);
    if (how == 't')
        raise(SIGTERM);
    if (how == 'x')
        execlp("sleep", "sleep", "0.3", (char *)NULL);
    if (how == '_')
        _exit(4);
    exit(3);
}

/* Each child is waited for by another function. */
static void breed(const char *fates, const char *waits)
{
    for (int i = 0; fates[i]; i++) {
        pid_t child = fork();
        if (!child)
            die(fates[i]);
        int status = 0;
        siginfo_t info = {0};
        if (i % 5 == 0)
            waitpid(child, &status, 0);
        else if (i % 5 == 1)
            wait(NULL);
        else if (i % 5 == 2)
            wait3(&status, 0, NULL);
        else if (i % 5 == 3)
            wait4(child, &status, 0, NULL);
        else
            waitid(P_PID, child, &info, WEXITED);
        printf("%d %d\n", status, info.si_status);
    }
    if (strcmp(waits, "wait") != 0)
        await_input();
}

int main(int argc, char **argv)
{
    const char *name = argv[1];
    if (!strcmp(name, "deadlock"))
        deadlock(argv[2]);
    else if (!strcmp(name, "serve"))
        serve(atoi(argv[2]), atoi(argv[3]), argc > 4 ? atol(argv[4]) : 0);
    else if (!strcmp(name, "crowd"))
        crowd(atoi(argv[2]), atol(argv[3]));
    else if (!strcmp(name, "drown"))
        drown();
    else if (!strcmp(name, "die"))
        die(*argv[2]);
    else
        breed(argv[2], argv[3]);
    return 0;
}
