/* in_line WAY: calls hot() from two threads or processes at once, made in that way, or uses the GS
 * segment. It prints how many of its eight probes count by themselves, before and after. */
#include <asm/prctl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

enum { CALLS = 1000000 };
static sem_t done;

/* Their entry sites begin at each of the eight offsets. */
#define PROBE(n) \
    __attribute__((noipa, aligned(16), patchable_function_entry(n))) void probe##n(void) {}
/* clang-format off */
PROBE(0) PROBE(1) PROBE(2) PROBE(3) PROBE(4) PROBE(5) PROBE(6) PROBE(7)
static void (*const probes[])(void) = {probe0, probe1, probe2, probe3, probe4, probe5, probe6, probe7};
/* clang-format on */

static int probes_in_line(void)
{
    int count = 0;
    for (int i = 0; i < 8; i++)
        count += memcmp((const char *)probes[i] + i, "\x65\x48\xff\x04\x25", 5) == 0;
    return count;
}

static int hot(void *unused)
{
    for (int i = 0; i < CALLS; i++)
        probes[i % 8]();
    sem_post(&done);
    return unused != NULL;
}

static void *check_mask_and_run(void *wanted)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < 32; number++)
        if (sigismember(&mask, number) != (number == (long)wanted))
            abort();
    hot(NULL);
    return NULL;
}

static void start_thread(int has_own_mask)
{
    pthread_t thread;
    pthread_attr_t attributes;
    sigset_t mask;
    pthread_attr_init(&attributes);
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR1);
    if (has_own_mask)
        pthread_attr_setsigmask_np(&attributes, &mask);
    else
        pthread_sigmask(SIG_BLOCK, &mask, NULL);
    pthread_create(&thread, &attributes, check_mask_and_run, (void *)SIGUSR1);
}

static void on_timer(union sigval unused)
{
    hot(unused.sival_ptr);
}

static void start_timer(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1}}, NULL);
}

static long fork_by(const char *way)
{
    long number = SYS_fork;
#ifdef BY_ITSELF
    __asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11", "memory");
    return number;
#endif
    return strcmp(way, "fork") == 0    ? fork()
           : strcmp(way, "_Fork") == 0 ? _Fork()
                                       : syscall(number);
}

/* Nothing may be written through the program's own base. */
static void use_segment(void)
{
    static char memory[1 << 20], zeros[sizeof memory];
    unsigned long base = 1;
#ifdef BY_ITSELF
    __asm__ volatile("rdgsbase %0; wrgsbase %1" : "=&r"(base) : "r"(memory) : "memory");
#else
    syscall(SYS_arch_prctl, ARCH_GET_GS, &base);
    syscall(SYS_arch_prctl, ARCH_SET_GS, memory);
#endif
    hot(NULL);
    if (base || memcmp(memory, zeros, sizeof memory) != 0)
        abort();
}

int main(int count, char **arguments)
{
    const char *way = arguments[count - 1];
    int before = probes_in_line();
    sem_init(&done, 0, 0);
    if (strncmp(way, "pthread", 7) == 0)
        start_thread(way[7]);
    else if (strcmp(way, "thrd_create") == 0)
        thrd_create(&(thrd_t){0}, hot, NULL);
    else if (strcmp(way, "timer") == 0)
        start_timer();
    else if (strcmp(way, "segment") == 0)
        use_segment();
    else if (fork_by(way) == 0)
        _exit(hot(NULL));
    else
        sem_post(&done);
    hot(NULL);
    sem_wait(&done);
    sem_wait(&done);
    wait(NULL);
    printf("%d %d\n", before, probes_in_line());
    return 0;
}
