#include "record/attach/remote.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

size_t remote_read_some(uint32_t tid, uint64_t address, void *bytes, size_t size)
{
    struct iovec ours = {bytes, size}, theirs = {(void *)address, size};
    ssize_t got = process_vm_readv((pid_t)tid, &ours, 1, &theirs, 1, 0);
    return got < 0 ? 0 : (size_t)got;
}

bool remote_read(uint32_t tid, uint64_t address, void *bytes, size_t size)
{
    return remote_read_some(tid, address, bytes, size) == size;
}

bool remote_write(uint32_t tid, uint64_t address, const void *bytes, size_t size)
{
    struct iovec ours = {(void *)bytes, size}, theirs = {(void *)address, size};
    return process_vm_writev((pid_t)tid, &ours, 1, &theirs, 1, 0) == (ssize_t)size;
}

int remote_open(uint32_t tid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/mem", tid);
    return open(path, O_RDWR | O_CLOEXEC);
}

bool remote_claim_stack(uint32_t tid, uint64_t address)
{
    uint64_t below[32] = {0};
    address -= sizeof below;
    if (remote_write(tid, address, below, sizeof below))
        return true;
    int memory = remote_open(tid);
    bool has_grown = memory >= 0 && pread(memory, below, 1, (off_t)address) == 1;
    if (memory >= 0)
        close(memory);
    return has_grown && remote_write(tid, address, below, sizeof below);
}
