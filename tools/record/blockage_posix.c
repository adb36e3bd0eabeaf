#include "record/blockage.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/procfs.h"

/* Those that can sleep. Some have a descriptor as their first argument. */
#define CALL(name)               \
    {                            \
        SYS_##name, #name, false \
    }
#define ON_FILE(name)           \
    {                           \
        SYS_##name, #name, true \
    }
static const struct system_call {
    long number;
    const char *name;
    bool has_descriptor;
} system_calls[] = {
    /* clang-format off */
    ON_FILE(read), ON_FILE(readv), ON_FILE(pread64), ON_FILE(preadv), ON_FILE(preadv2),
    ON_FILE(write), ON_FILE(writev), ON_FILE(pwrite64), ON_FILE(pwritev), ON_FILE(pwritev2),
    ON_FILE(fsync), ON_FILE(fdatasync), ON_FILE(sync_file_range), ON_FILE(syncfs), ON_FILE(flock),
    ON_FILE(fcntl), ON_FILE(ioctl), ON_FILE(ftruncate), ON_FILE(fallocate), ON_FILE(getdents64),
    ON_FILE(sendfile), ON_FILE(splice), ON_FILE(copy_file_range), CALL(close), CALL(sync),
    CALL(accept), CALL(accept4), CALL(connect), CALL(recvfrom), CALL(recvmsg), CALL(recvmmsg),
    CALL(sendto), CALL(sendmsg), CALL(sendmmsg), CALL(ppoll), CALL(pselect6), CALL(epoll_pwait),
    CALL(io_getevents), CALL(io_submit), CALL(io_uring_enter), CALL(futex), CALL(nanosleep),
    CALL(clock_nanosleep), CALL(restart_syscall), CALL(wait4), CALL(waitid), CALL(clone),
    CALL(clone3), CALL(execve), CALL(rt_sigsuspend), CALL(rt_sigtimedwait), CALL(semop),
    CALL(semtimedop), CALL(msgrcv), CALL(msgsnd), CALL(mq_timedreceive), CALL(mq_timedsend),
    CALL(openat), CALL(newfstatat), CALL(statx), CALL(unlinkat), CALL(renameat), CALL(renameat2),
    CALL(mkdirat), CALL(mmap), CALL(munmap), CALL(mprotect), CALL(msync), CALL(madvise),
    CALL(membarrier), CALL(getrandom),
#ifdef SYS_epoll_pwait2
    CALL(epoll_pwait2),
#endif
#ifdef SYS_poll /* newer processors have none of these */
    CALL(poll), CALL(select), CALL(epoll_wait), CALL(pause), CALL(vfork), CALL(open), CALL(rename),
    CALL(unlink), CALL(mkdir),
#endif
    /* clang-format on */
};

static void name_descriptor(uint32_t tid, uint64_t descriptor, struct blockage *blockage)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/fd/%d", tid, (int)descriptor);
    if (readlink(path, blockage->object, sizeof blockage->object - 1) <= 0)
        return;
    /* As "pipe:[1234]". The number would keep like waits apart. */
    if (strncmp(blockage->object, "pipe:", 5) == 0 || strncmp(blockage->object, "socket:", 7) == 0)
        *strchr(blockage->object, ':') = 0;
}

static bool read_mutex(uint32_t tid, uint64_t address, pthread_mutex_t *mutex)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/mem", tid);
    int memory = open(path, O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return false;
    size_t size = offsetof(pthread_mutex_t, __data.__nusers);
    bool was_read = pread(memory, mutex, size, (off_t)address) == (ssize_t)size;
    close(memory);
    return was_read;
}

/* glibc's mutex begins with its futex, which is 2 while it is contended, and names its owner. A
 * robust or inheriting one has the owner in the futex too. A thread's own futex has its id. */
static void find_other(uint32_t tid, const uint64_t *arguments, struct blockage *blockage)
{
    enum { CONTENDED = 2, LOCK_PI2 = 13 };
    uint32_t command = (uint32_t)arguments[1] & (uint32_t)FUTEX_CMD_MASK;
    uint32_t expected = (uint32_t)arguments[2];
    bool inherits = command == FUTEX_LOCK_PI || command == LOCK_PI2;
    pthread_mutex_t mutex;
    if ((!inherits && command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) ||
        !read_mutex(tid, arguments[0], &mutex))
        return;
    uint32_t word = (uint32_t)mutex.__data.__lock, owner = (uint32_t)mutex.__data.__owner;
    blockage->is_mutex = word & FUTEX_WAITERS ? (word & FUTEX_TID_MASK) == owner
                                              : expected == CONTENDED && word == CONTENDED;
    if (blockage->is_mutex)
        blockage->other = owner;
    else if (!inherits && !(arguments[1] & FUTEX_PRIVATE_FLAG) && word == expected)
        blockage->other = word;
}

bool blockage_find(uint32_t tid, struct blockage *blockage)
{
    /* "running"; or a number, which is negative outside a call, and the arguments. */
    char *text = procfs_read(tid, "syscall"), *at = text;
    long number = text ? strtol(text, &at, 10) : -1;
    bool is_in_call = at != text && number >= 0;
    uint64_t arguments[3];
    for (size_t i = 0; is_in_call && i < COUNT_OF(arguments); i++)
        arguments[i] = strtoull(at, &at, 16);
    free(text);
    if (!is_in_call)
        return false;
    *blockage = (struct blockage){0};
    snprintf(blockage->call, sizeof blockage->call, "system call %ld", number);
    for (const struct system_call *call = system_calls;
         call < system_calls + COUNT_OF(system_calls); call++) {
        if (call->number != number)
            continue;
        snprintf(blockage->call, sizeof blockage->call, "%s", call->name);
        if (call->has_descriptor)
            name_descriptor(tid, arguments[0], blockage);
    }
    if (number == SYS_futex)
        find_other(tid, arguments, blockage);
    return true;
}

bool blockage_has_thread(uint32_t tid, uint32_t other)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32, tid, other);
    return access(path, F_OK) == 0;
}
