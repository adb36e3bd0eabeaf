/* Does what each line of its input says, and then answers "ok". */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile long sink;
static sem_t job, done;
static long job_size;
static jmp_buf before;
static void *library;
static char *self;

static void leaf(void)
{
    sink++;
}

static APART void step(void)
{
    leaf();
    leaf();
}

static void steps(long count)
{
    for (long i = 0; i < count; i++)
        step();
}

static void await_job(void)
{
    sem_wait(&job);
}

static void *worker(void *unused)
{
    for (;;) {
        await_job();
        steps(job_size);
        sem_post(&done);
    }
    return unused;
}

static APART void doze(void)
{
    for (;;)
        pause();
}

static void *sleeper(void *unused)
{
    doze();
    return unused;
}

static void *brief(void *count)
{
    steps((long)count);
    return NULL;
}

static APART void jump(void)
{
    longjmp(before, 1);
}

static APART void burn(long count)
{
    for (long i = 0; i < count; i++)
        sink = sink * 3 + 1;
}

static void launch(const char *how, char *count)
{
    char *words[] = {self, count, NULL}, line[4096];
    pid_t child = 0;
    snprintf(line, sizeof line, "'%s' %s", self, count);
    if (strcmp(how, "spawn") == 0) {
        posix_spawn(&child, self, NULL, NULL, words, environ);
    } else if (strcmp(how, "system") == 0) {
        sink = system(line); // NOLINT(cert-env33-c)
    } else if ((child = fork()) == 0) {
        if (strcmp(how, "exec") == 0)
            execl(self, self, count, NULL);
        steps(strtol(count, NULL, 10));
        while (strcmp(how, "linger") == 0 && getppid() != 1)
            sleep(1);
        _exit(0);
    }
    if (strcmp(how, "linger") == 0)
        printf("%d\n", child);
    else if (child)
        waitpid(child, NULL, 0);
}

static void obey(const char *order, char *operand)
{
    long count = strtol(operand, NULL, 10);
    pthread_t thread;
    if (strcmp(order, "step") == 0) {
        steps(count);
    } else if (strcmp(order, "work") == 0) {
        job_size = count;
        sem_post(&job);
        sem_wait(&done);
    } else if (strcmp(order, "thread") == 0) {
        pthread_create(&thread, NULL, brief, (void *)count);
        pthread_join(thread, NULL);
    } else if (strcmp(order, "burn") == 0) {
        burn(count);
    } else if (strcmp(order, "jump") == 0) {
        jump();
    } else if (strcmp(order, "load") == 0) {
        library = dlopen(operand, RTLD_NOW);
    } else if (strcmp(order, "call") == 0) {
        ((void (*)(long))dlsym(library, "plugged"))(count);
    } else if (strcmp(order, "unload") == 0) {
        dlclose(library);
    } else if (strcmp(order, "lock") == 0) {
        printf("%d\n", mlockall(MCL_FUTURE));
    } else if (strcmp(order, "environment") == 0) {
        printf("%d\n", getenv("LD_PRELOAD") || getenv("FTRACE_SESSION"));
    } else {
        launch(order, operand);
    }
}

static int next_order(char *order, char *operand)
{
    puts("ok");
    fflush(stdout);
    return scanf("%31s %255s", order, operand) == 2;
}

static APART void serve(void)
{
    char order[32], operand[256];
    while (next_order(order, operand))
        obey(order, operand);
}

int main(int argc, char **argv)
{
    self = argv[0];
    if (argc > 1) {
        steps(strtol(argv[1], NULL, 10));
        return 0;
    }
    pthread_t thread;
    sem_init(&job, 0, 0);
    sem_init(&done, 0, 0);
    pthread_create(&thread, NULL, sleeper, NULL);
    pthread_create(&thread, NULL, worker, NULL);
    obey("work", "0");
    setjmp(before);
    serve();
    return 0;
}
