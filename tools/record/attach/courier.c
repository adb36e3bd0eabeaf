#include "record/attach/courier.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/attach/borrow.h"
#include "record/attach/remote.h"
#include "record/clocks.h"

enum { PATH_BYTES = 40, ANSWER_MS = 30000 };

struct rights {
    struct {
        size_t size;
        int level, type;
    } header;
    int descriptor, padding;
};
_Static_assert(sizeof(struct rights) == CMSG_SPACE(sizeof(int)), "as struct cmsghdr");

struct trip {
    const struct delivery *delivery;
    struct parcel parcel;
    cell sockets; /* its end and then ours, as ints */
    cell made;    /* what socketpair() returned */
};

/* If we are killed, nothing has been sent, and nothing here waits. */
static void write_trip(struct script *script, void *context)
{
    struct trip *trip = context;
    cell theirs = trip->sockets = script_add(script, (int[]){-1, -1, -1}, 3 * sizeof(int));
    uint64_t rights = script_add(script, &(struct rights){.descriptor = -1}, sizeof(struct rights));
    struct iovec byte = {(void *)script_add(script, NULL, 1), 1};
    struct msghdr message = {.msg_iov = (void *)script_add(script, &byte, sizeof byte),
                             .msg_iovlen = 1,
                             .msg_control = (void *)rights,
                             .msg_controllen = sizeof(struct rights)};
    uint64_t results = script_add(script, (int64_t[]){-1, -1}, sizeof trip->delivery->results);
    trip->parcel = (struct parcel){rights + offsetof(struct rights, descriptor),
                                   script_add(script, NULL, PATH_BYTES),
                                   {results, results + sizeof(cell)}};
    trip->made = SCRIPT_CALL(script, SYS_socketpair, script_value(script, AF_UNIX),
                             script_value(script, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK), 0,
                             script_value(script, theirs));
    SCRIPT_CALL(script, SYS_recvmsg, theirs,
                script_value(script, script_add(script, &message, sizeof message)),
                script_value(script, MSG_CMSG_CLOEXEC));
    SCRIPT_CALL(script, SYS_close, theirs + sizeof(int));
    script_take_stack(script);
    trip->delivery->write(script, &trip->parcel, trip->delivery->context);
    script_return_stack(script);
    SCRIPT_CALL(script, SYS_close, trip->parcel.descriptor);
    SCRIPT_CALL(script, SYS_sendto, theirs, script_value(script, results),
                script_value(script, sizeof trip->delivery->results),
                script_value(script, MSG_NOSIGNAL));
    SCRIPT_CALL(script, SYS_close, theirs);
}

/* A descriptor, or a negative errno. */
static int take_socket(const struct loan *loan, const struct trip *trip)
{
    enum { PIDFD_OF_THREAD = 0200 }; /* from Linux 6.9; it serves when the first thread has ended */
    int sockets[2];
    int64_t made = -ESRCH;
    if (!remote_read(loan->errand.tid, trip->made, &made, sizeof made) || made < 0 ||
        !remote_read(loan->errand.tid, trip->sockets, sockets, sizeof sockets))
        return made < 0 ? (int)made : -ESRCH;
    int process = (int)syscall(SYS_pidfd_open, loan->errand.tid, PIDFD_OF_THREAD);
    if (process < 0)
        process = (int)syscall(SYS_pidfd_open, loan->errand.pid, 0);
    int socket = process < 0 ? -1 : (int)syscall(SYS_pidfd_getfd, process, sockets[1], 0);
    int result = socket < 0 ? -errno : socket;
    if (process >= 0)
        close(process);
    return result;
}

/* The loader knows a library by its path, so this is one that no program would use. */
static bool hand_over(struct loan *loan, const struct trip *trip, int socket)
{
    struct rights rights = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS},
                            .descriptor = trip->delivery->descriptor};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = sizeof rights};
    sendmsg(socket, &message, MSG_NOSIGNAL);
    if (!loan->loads)
        return true;
    if (!stop_at_call(&loan->stop, SYS_recvmsg, true))
        return false;
    int theirs = -1;
    char path[PATH_BYTES] = "";
    remote_read(loan->errand.tid, trip->parcel.descriptor, &theirs, sizeof theirs);
    snprintf(path, sizeof path, "/proc/thread-self/fd/./%d", theirs);
    remote_write(loan->errand.tid, trip->parcel.path, path, sizeof path);
    return true;
}

/* Returns as courier_deliver(), or EINTR to be called again. */
static int make_trip(const struct program *program, struct delivery *delivery)
{
    struct trip trip = {.delivery = delivery};
    struct loan loan = {delivery->loads, delivery->deadline_ns, write_trip, .context = &trip};
    if (!borrow_thread(program, &loan))
        return program_is_there(program) ? EAGAIN : ESRCH;
    if (!stop_at_call(&loan.stop, SYS_recvmsg, false))
        return EINTR;
    int socket = take_socket(&loan, &trip);
    if (socket < 0 || delivery->descriptor < 0 || hand_over(&loan, &trip, socket))
        stop_detach(&loan.stop);
    if (socket < 0)
        return -socket;
    int failure = poll(&(struct pollfd){socket, POLLIN, 0}, 1, ANSWER_MS) != 1       ? ETIMEDOUT
                  : recv(socket, delivery->results, sizeof delivery->results, 0) > 0 ? 0
                                                                                     : ESRCH;
    close(socket);
    return failure;
}

int courier_deliver(const struct program *program, struct delivery *delivery)
{
    int failure;
    while ((failure = make_trip(program, delivery)) == EINTR)
        if (clocks_ns(CLOCK_MONOTONIC) > delivery->deadline_ns)
            return EAGAIN;
    return failure;
}
