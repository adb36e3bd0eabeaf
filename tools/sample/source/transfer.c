#include "sample/source/transfer.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/xattr.h>

enum { MEMORY_DEVICES = 1, MOST_BYTES = 0x7ffff000 };

struct transfer_form {
    uint64_t number, rest_number;
    /* What the argument at `data` is. The next is its length, but for a message. */
    enum { BUFFER, VECTOR, MESSAGE, FILE_OFFSET } shape;
    unsigned data, flags; /* arguments; 0 for no flags */
    enum { WRITES, READS, RECEIVES, ALWAYS } when;
};

static const struct transfer_form forms[] = {
    {SYS_write, SYS_write, BUFFER, 1, 0, WRITES},
    {SYS_writev, SYS_write, VECTOR, 1, 0, WRITES},
    {SYS_sendto, SYS_sendto, BUFFER, 1, 3, WRITES},
    {SYS_sendmsg, SYS_sendto, MESSAGE, 1, 2, WRITES},
    {SYS_sendfile, SYS_sendfile, FILE_OFFSET, 2, 0, ALWAYS},
    {SYS_read, SYS_read, BUFFER, 1, 0, READS},
    {SYS_readv, SYS_read, VECTOR, 1, 0, READS},
    {SYS_pread64, SYS_read, BUFFER, 1, 0, READS},
    {SYS_preadv, SYS_read, VECTOR, 1, 0, READS},
    {SYS_recvfrom, SYS_recvfrom, BUFFER, 1, 3, RECEIVES},
    {SYS_recvmsg, SYS_recvfrom, MESSAGE, 1, 2, RECEIVES},
    {SYS_getrandom, SYS_getrandom, BUFFER, 0, 2, ALWAYS},
};

static bool peek(const struct transfer_rest *rest, const void *address, void *to, size_t size)
{
    struct iovec ours = {to, size}, theirs = {(void *)address, size};
    return process_vm_readv((pid_t)rest->tid, &ours, 1, &theirs, 1, 0) == (ssize_t)size;
}

/* What remains of the first buffer that is unfinished; empty if there is none. */
static struct iovec next_buffer(const struct transfer_rest *rest)
{
    const uint64_t *data = &rest->call.arguments[rest->form->data];
    struct iovec buffers[IOV_MAX] = {{(void *)data[0], data[1]}};
    struct msghdr message = {.msg_iov = (void *)data[0], .msg_iovlen = data[1]};
    size_t count = 1;
    if (rest->form->shape == VECTOR || rest->form->shape == MESSAGE) {
        if (rest->form->shape == MESSAGE && !peek(rest, (void *)data[0], &message, sizeof message))
            return (struct iovec){0};
        count = MIN(message.msg_iovlen, IOV_MAX);
        if (!peek(rest, message.msg_iov, buffers, count * sizeof *buffers))
            return (struct iovec){0};
    }
    for (uint64_t i = 0, skip = rest->done; i < count && rest->done < MOST_BYTES; i++) {
        if (skip < buffers[i].iov_len)
            return (struct iovec){(char *)buffers[i].iov_base + skip,
                                  MIN(buffers[i].iov_len - skip, MOST_BYTES - rest->done)};
        skip -= buffers[i].iov_len;
    }
    return (struct iovec){0};
}

static bool is_stream_socket(const char *path)
{
    char protocol[32] = "";
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    return strstr(protocol, "TCP") || strcmp(protocol, "UNIX-STREAM") == 0;
}

/* A regular file heeds only fatal signals. Most reads return what there is, and must not wait for
 * more: all but those of /dev/zero and its kin, and those that ask to wait. */
static bool would_have_finished(const struct transfer_rest *rest)
{
    const uint64_t *arguments = rest->call.arguments;
    char path[64];
    struct stat file;
    if (rest->form->when == ALWAYS)
        return true;
    snprintf(path, sizeof path, "/proc/%u/task/%u/fd/%d", rest->pid, rest->tid, (int)arguments[0]);
    if (stat(path, &file) != 0)
        return false;
    if (rest->form->when == WRITES)
        return !S_ISREG(file.st_mode) && !S_ISBLK(file.st_mode);
    if (rest->form->when == READS)
        return S_ISCHR(file.st_mode) && major(file.st_rdev) == MEMORY_DEVICES &&
               minor(file.st_rdev) >= 5 && minor(file.st_rdev) <= 9; /* zero to urandom */
    return (arguments[rest->form->flags] & (MSG_WAITALL | MSG_PEEK | MSG_OOB)) == MSG_WAITALL &&
           is_stream_socket(path);
}

bool transfer_begin(struct transfer_rest *rest, uint32_t pid, uint32_t tid,
                    const struct system_call *call, uint64_t done)
{
    for (const struct transfer_form *form = forms; form < forms + COUNT_OF(forms); form++) {
        *rest = (struct transfer_rest){pid, tid, form, *call, done};
        if (form->number == call->number)
            return next_buffer(rest).iov_len && would_have_finished(rest);
    }
    return false;
}

bool transfer_next(const struct transfer_rest *rest, struct system_call *call)
{
    const struct transfer_form *form = rest->form;
    const uint64_t *arguments = rest->call.arguments;
    struct iovec buffer = next_buffer(rest);
    *call = (struct system_call){form->rest_number, {arguments[0], arguments[1], arguments[2]}};
    if (form->shape != FILE_OFFSET) /* which the kernel has moved on */
        call->arguments[form->data] = (uintptr_t)buffer.iov_base;
    call->arguments[form->data + 1] = buffer.iov_len;
    if (form->flags)
        call->arguments[form->data + 2] = arguments[form->flags];
    return buffer.iov_len != 0;
}

bool transfer_is_last(const struct transfer_rest *rest)
{
    struct transfer_rest after = *rest;
    after.done += next_buffer(rest).iov_len;
    return !next_buffer(&after).iov_len;
}
