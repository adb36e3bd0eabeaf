/* Reads memory that may not be there. Fit for light code. */
#ifndef FTRACE_READABLE_H
#define FTRACE_READABLE_H

#include <errno.h>
#include <linux/futex.h>
#include <sys/uio.h>

#include "os.h"

enum os_reading { OS_UNREADABLE, OS_COPIED, OS_READABLE /* for the caller to copy */ };

/* For bytes within one page. The kernel copies them, so that another thread may unmap the page at
 * any moment. An emulator or a sandbox may refuse that, and the page is then only tested, by a
 * futex operation that compares a word and moves no waiter. */
static inline enum os_reading os_read_memory(uint32_t tid, void *to, uintptr_t from, size_t size)
{
    struct iovec ours = {to, size}, theirs = {(void *)from, size};
    long result = LINUX_CALL(process_vm_readv, tid, &ours, 1, &theirs, 1, 0);
    if (result >= 0 || result == -EFAULT)
        return result == (long)size ? OS_COPIED : OS_UNREADABLE;
    uintptr_t word = from - from % sizeof(uint32_t);
    result = LINUX_CALL(futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, 0);
    return result == 0 || result == -EAGAIN ? OS_READABLE : OS_UNREADABLE;
}

#endif
