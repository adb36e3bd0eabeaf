#include "record/attach/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/procfs.h"

/* It must not hold open the recorder's output, or a pipe that someone is reading. */
static void drop_all_but(int socket, int session)
{
    int null = open("/dev/null", O_RDWR);
    pid_list open_ones = procfs_descriptors();
    for (size_t i = 0; i < open_ones.count; i++) {
        int descriptor = (int)open_ones.items[i];
        if (descriptor != socket && descriptor != session && descriptor != null)
            close(descriptor);
    }
    free(open_ones.items);
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        if (null >= 0 && standard != socket && standard != session)
            dup2(null, standard);
}

bool keeper_open(struct keeper *keeper, const struct record_options *options,
                 const struct shared *shared, struct error *error)
{
    int sockets[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0 ? fork() : -1;
    if (pid < 0)
        return fail(error, "cannot start a process: %s.", strerror(errno));
    if (pid == 0) {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_SETMASK, &all, NULL);
        signal(SIGCHLD, SIG_DFL); /* the recorder's handler asks not to hear of stops */
        setsid();
        drop_all_but(sockets[1], shared->descriptor);
        keeping_run(sockets[1], options, shared);
        _exit(0);
    }
    close(sockets[1]);
    *keeper = (struct keeper){pid, sockets[0]};
    return true;
}

bool keeper_listen(const struct keeper *keeper, bool waits, struct keeper_news *news)
{
    ssize_t size;
    do
        size = recv(keeper->socket, news, sizeof *news, waits ? 0 : MSG_DONTWAIT);
    while (size < 0 && (errno == EINTR || errno == ECONNRESET));
    if (size < 0 && errno == EAGAIN)
        return false;
    if (size <= 0)
        news->what = KEEPER_HAS_GONE;
    return true;
}

void keeper_let_go_on(const struct keeper *keeper)
{
    send(keeper->socket, "", 1, MSG_NOSIGNAL);
}

void keeper_dismiss(const struct keeper *keeper)
{
    shutdown(keeper->socket, SHUT_WR);
}

int keeper_close(struct keeper *keeper)
{
    int status = 0;
    if (keeper->pid) {
        close(keeper->socket);
        waitpid(keeper->pid, &status, 0);
    }
    *keeper = (struct keeper){0};
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}
