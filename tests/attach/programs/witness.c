/* One thread, which stays in the situation that its argument names and aborts if it notices
 * anything. A byte on its input, or SIGUSR1, ends it. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#define EXPECT(truth) ((truth) ? (void)0 : (fprintf(stderr, "not so: %s\n", #truth), abort()))

static volatile sig_atomic_t is_ending;

static void end(int signal)
{
    is_ending = signal;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void in_read(void)
{
    errno = ENOTTY;
    EXPECT(read(STDIN_FILENO, &(char){0}, 1) == 1 && errno == ENOTTY);
}

static void in_epoll(void)
{
    int set = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    epoll_ctl(set, EPOLL_CTL_ADD, STDIN_FILENO, &event);
    EXPECT(epoll_wait(set, &event, 1, 3600000) == 1);
}

/* The kernel keeps the deadline, so what is left says whether the sleep began again. */
static void in_sleep(void)
{
    struct timespec left;
    double start = now();
    EXPECT(nanosleep(&(struct timespec){3600, 0}, &left) == -1 && errno == EINTR && is_ending);
    printf("%f\n", 3600 - ((double)left.tv_sec + (double)left.tv_nsec / 1e9) - (now() - start));
}

static void in_write(void)
{
    static char bytes[1 << 20];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)('a' + i % 23);
    EXPECT(write(STDOUT_FILENO, bytes, sizeof bytes) == sizeof bytes);
}

static void in_malloc(void)
{
    static unsigned char *blocks[64];
    for (unsigned i = 0; !is_ending; i++) {
        unsigned char **block = &blocks[i * 7 % 64];
        EXPECT(!*block || **block == (unsigned char)(block - blocks));
        free(*block);
        *(*block = malloc(1100 + i * 37 % 9000)) = (unsigned char)(block - blocks);
    }
}

static void in_loader(void)
{
    while (!is_ending) {
        void *library = dlopen("./plugin.so", RTLD_NOW);
        EXPECT(library);
        ((void (*)(long))dlsym(library, "plugged"))(1);
        EXPECT(dlclose(library) == 0);
    }
}

/* The vector registers and the flags are live at nearly every instruction. */
static void in_arithmetic(void)
{
    while (!is_ending) {
        volatile long count = 1000000;
        double sum = 0;
        long double wide = 0;
        for (long i = count; i > 0; i--) {
            sum += (double)i;
            wide += 1;
        }
        EXPECT(sum == 500000500000.0 && wide == 1000000);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*stay)(void);
    } situations[] = {{"read", in_read},
                      {"epoll", in_epoll},
                      {"sleep", in_sleep},
                      {"write", in_write},
                      {"malloc", in_malloc},
                      {"loader", in_loader},
                      {"arithmetic", in_arithmetic}};
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR2);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = end}, NULL);
    puts("ok");
    fflush(stdout);
    for (size_t i = 0; i < sizeof situations / sizeof *situations; i++)
        if (argc > 1 && strcmp(argv[1], situations[i].name) == 0)
            situations[i].stay();
    sigprocmask(SIG_SETMASK, NULL, &mask);
    EXPECT(sigismember(&mask, SIGUSR2) && !sigismember(&mask, SIGTERM));
    return 0;
}
