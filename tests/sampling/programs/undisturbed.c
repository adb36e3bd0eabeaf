/* Spends its time in system calls that a stop would interrupt, and aborts if one is. The argument
 * chooses the calls. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#undef NDEBUG
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plain.h"

enum { SIZE = 4 << 20, THIRD = SIZE / 3 + 1, ROUNDS = 8 };

static char sent[SIZE], received[SIZE];

#define FOR_CPU_MS(milliseconds) \
    for (double end = plain_cpu_ms() + (milliseconds); plain_cpu_ms() < end;)

static void wait_briefly(void)
{
    const struct timespec moment = {0, 1000};
    int poller = epoll_create1(0), pair[2];
    struct epoll_event event;
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    FOR_CPU_MS(150)
    {
        assert(epoll_pwait2(poller, &event, 1, &moment, NULL) == 0);
        assert(sigtimedwait(&set, NULL, &moment) < 0 && errno == EAGAIN);
        assert(nanosleep(&moment, NULL) == 0 && ppoll(NULL, 0, &moment, NULL) == 0);
        /* What there is, and no waiting for more. */
        assert(write(pair[0], "ab", 2) == 2 && read(pair[1], received, SIZE) == 2);
    }
}

static void read_devices(void)
{
    int zero = open("/dev/zero", O_RDONLY), random = open("/dev/urandom", O_RDONLY);
    struct iovec halves[] = {{received, THIRD}, {received + THIRD, SIZE - THIRD}};
    FOR_CPU_MS(200)
    {
        assert(getrandom(received, SIZE, 0) == SIZE && read(random, received, THIRD) == THIRD);
        assert(readv(zero, halves, 2) == SIZE);
        assert(!received[0] && memcmp(received, received + 1, SIZE - 1) == 0);
    }
}

enum { WRITE, WRITEV, SEND, SENDMSG, SENDFILE, WAYS };

static void send_each_way(int to, int is_socket)
{
    struct iovec parts[] = {{sent, THIRD}, {sent, 0}, {sent + THIRD, SIZE - THIRD}};
    int file = memfd_create("data", 0);
    assert(write(file, sent, SIZE) == SIZE);
    for (int i = 0; i < ROUNDS * WAYS; i++) {
        int way = is_socket ? i % WAYS : i % SEND;
        struct msghdr message = {.msg_iov = parts, .msg_iovlen = 3};
        assert(SIZE == (way == WRITE     ? write(to, sent, SIZE)
                        : way == WRITEV  ? writev(to, parts, 3)
                        : way == SEND    ? send(to, sent, SIZE, MSG_NOSIGNAL)
                        : way == SENDMSG ? sendmsg(to, &message, 0)
                                         : sendfile(to, file, &(off_t){0}, SIZE)));
    }
}

static void transfer(int is_socket)
{
    int ends[2], status;
    for (size_t i = 0; i < SIZE; i++)
        sent[i] = (char)(i % 251);
    assert((is_socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) == 0);
    if (fork() == 0) {
        close(ends[0]);
        send_each_way(ends[1], is_socket);
        _exit(0);
    }
    close(ends[1]);
    for (int i = 0; i < ROUNDS * WAYS; i++) {
        if (is_socket)
            assert(recv(ends[0], received, SIZE, MSG_WAITALL) == SIZE);
        for (ssize_t at = 0, got; !is_socket && at < SIZE; at += got) {
            got = read(ends[0], received + at, SIZE - at);
            assert(got > 0);
        }
        assert(memcmp(sent, received, SIZE) == 0);
    }
    assert(read(ends[0], received, 1) == 0 && wait(&status) > 0 && status == 0);
}

static volatile long ticks, sum;

static void count(int number, siginfo_t *info, void *unused)
{
    (void)unused;
    if (number == SIGPROF)
        ticks++;
    else
        sum += info->si_value.sival_int;
}

static void take_signals(void)
{
    struct sigaction action = {.sa_sigaction = count, .sa_flags = SA_SIGINFO};
    sigaction(SIGPROF, &action, NULL);
    sigaction(SIGRTMIN, &action, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    long expected = 0;
    FOR_CPU_MS(200)
    {
        assert(sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = 7}) == 0);
        expected += 7;
        assert(sum == expected);
    }
    assert(ticks > 0 && ticks < 60);
}

static void *replace_process(void *unused)
{
    plain_apple(3);
    execl("/bin/sh", "sh", "-c", "exit 7", NULL);
    return unused;
}

/* Children stop, go on, call exec from a thread, and end, each while they may be attached. */
static void raise_children(void)
{
    for (int i = 0, status; i < 25; i++) {
        pid_t child = fork();
        if (!child) {
            plain_apple(3);
            raise(SIGSTOP);
            pthread_create(&(pthread_t){0}, NULL, replace_process, NULL);
            plain_apple(10000);
        }
        assert(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
        kill(child, SIGCONT);
        assert(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
    }
}

int main(int count, char **arguments)
{
    assert(count == 2);
    plain_apple(20);
    if (strcmp(arguments[1], "waits") == 0)
        wait_briefly();
    else if (strcmp(arguments[1], "devices") == 0)
        read_devices();
    else if (strcmp(arguments[1], "signals") == 0)
        take_signals();
    else if (strcmp(arguments[1], "children") == 0)
        raise_children();
    else
        transfer(strcmp(arguments[1], "socket") == 0);
    return 0;
}
