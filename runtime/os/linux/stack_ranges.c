/* Where a thread's stacks are. */
#include <pthread.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "os.h"
#include "thread.h"

/* pthread_getattr_np() calls malloc. glibc keeps a thread's record at the top of its stack, and in
 * it the stack's address and size, side by side. No other pair there describes a block that ends
 * just above the record, so we look for one that does, and assume no offset. */
static bool find_thread_stack(struct stack_range *range)
{
    enum { RECORD_WORDS = 224, RECORD_TO_END = 16 << 10, LEAST_SIZE = 16 << 10 };
    const uintptr_t *record = (const uintptr_t *)pthread_self();
    for (size_t i = 0; i + 1 < RECORD_WORDS; i++) {
        uintptr_t start = record[i], size = record[i + 1];
        if (start >= LEAST_SIZE && start < (uintptr_t)record && size >= LEAST_SIZE &&
            start + size - (uintptr_t)(record + i) < RECORD_TO_END) {
            *range = (struct stack_range){start, size};
            return true;
        }
    }
    return false;
}

bool os_own_stack(struct stack_range *range)
{
    if (find_thread_stack(range))
        return true;
    const uint64_t most = (uint64_t)64 << 30;
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    LINUX_CALL(prlimit64, 0, RLIMIT_STACK, 0, &limit);
    uintptr_t top = getauxval(AT_RANDOM), size = limit.rlim_cur < most ? limit.rlim_cur : most;
    *range = (struct stack_range){top - size, size};
    return top > size && os_thread_id() == os_process_id();
}

bool os_signal_stack(struct stack_range *range)
{
    stack_t stack = {0};
    LINUX_CALL(sigaltstack, 0, &stack);
    *range = (struct stack_range){(uintptr_t)stack.ss_sp, stack.ss_size};
    return stack.ss_flags & SS_ONSTACK;
}
