/* Each call's tags follow from its own number, so a reader can check every one. Calls lie across
 * blocks, move between threads on fibers, are interrupted by signals, and go on in a child. */
#include <ftrace.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static volatile int sink;
static ucontext_t fiber, *home;

static void step(void)
{
    sink++;
}

static void tag(int64_t n)
{
    char text[64];
    snprintf(text, sizeof text, "the text of call number %lld", (long long)n);
    ftrace_annotate_int("n", n);
    ftrace_annotate("text", text);
    step();
    ftrace_annotate_int("wide", -n * 0x100000001);
}

static void on_alarm(int number)
{
    tag(number);
}

static void batch(int calls)
{
    ftrace_annotate_int("early", calls);
    for (int n = 0; n < calls; n++) {
        tag(n);
        for (int i = 0; i < 100; i++)
            step();
    }
    ftrace_annotate_int("late", calls);
}

static void travel(void)
{
    for (int leg = 0; leg < 3; leg++) {
        ftrace_annotate_int("leg", leg);
        swapcontext(&fiber, home);
    }
}

static void *resume(void *unused)
{
    ucontext_t here;
    home = &here;
    swapcontext(&here, &fiber);
    return unused;
}

int main(int argc, char **argv)
{
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    batch(argc > 1 ? atoi(argv[1]) : 3000);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);

    static char stack[1 << 18];
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, travel, 0);
    /* The main thread has the first leg, and is the last to have its events written. */
    resume(NULL);
    for (int leg = 1; leg < 3; leg++) {
        pthread_t thread;
        pthread_create(&thread, NULL, resume, NULL);
        pthread_join(thread, NULL);
    }

    if (fork() == 0) {
        batch(2);
        _exit(0);
    }
    wait(NULL);
    return 0;
}
