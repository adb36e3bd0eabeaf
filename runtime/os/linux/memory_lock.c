#include "memory_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "control.h"
#include "os.h"
#include "runtime.h"
#include "session.h"

static const struct session_recording *recorder(void)
{
    const struct recording *recording = plan_in_force->recording;
    return recording && recording->toggles ? session_of(recording) : NULL;
}

static void seek(struct thread *thread, void *unused)
{
    (void)unused;
    process_lock();
    control_seek(thread);
    process_unlock();
}

bool memory_lock_is_ours(void)
{
    /* A sanitizer's own stand-in does nothing, as it must. */
    if (linux_has_sanitizer())
        return false;
    if (!control_has_sought() && os_setting(SESSION_VARIABLE)) {
        runtime_init();
        thread_run(seek, NULL);
    }
    return recorder() != NULL;
}

struct walk {
    const struct session_recording *ours;
    bool locks;
    int flags;
    uint64_t total;
};

static void visit(struct walk *walk, uintptr_t start, uintptr_t end)
{
    const struct session_recording *ours = walk->ours;
    bool is_the_kernels = (intptr_t)start < 0;
    if (is_the_kernels || start - (uintptr_t)ours->session < sizeof *ours->session ||
        (ours->pool && start - (uintptr_t)ours->pool < (size_t)ours->pool_chunks * CHUNK_BYTES))
        return;
    walk->total += end - start;
    /* As mlockall() does, this passes over what cannot be brought in, such as a guard page. */
    if (walk->locks)
        LINUX_CALL(mlock2, start, end - start, walk->flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
}

/* Each line of the file begins "START-END ". False if there is no /proc. */
static bool walk_mappings(struct walk *walk)
{
    long file = LINUX_CALL(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    char text[1024] = {0};
    uintptr_t numbers[2] = {0, 0};
    size_t field = 0;
    for (long size; (size = LINUX_CALL(read, file, text, sizeof text)) > 0;) {
        for (const char *at = text; at < text + size; at++) {
            if (*at == '\n') {
                visit(walk, numbers[0], numbers[1]);
                numbers[0] = numbers[1] = field = 0;
            } else if (*at == '-' || *at == ' ') {
                field++;
            } else if (field < 2) {
                numbers[field] = numbers[field] * 16 + (*at <= '9' ? *at - '0' : *at - 'a' + 10);
            }
        }
    }
    return LINUX_CALL(close, file) == 0;
}

/* Whether the limit binds is for the kernel to say. It is asked about the pool, which it does not
 * bring in. */
static long check_limit(const struct walk *walk)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    LINUX_CALL(prlimit64, 0, RLIMIT_MEMLOCK, 0, &limit);
    if (walk->total <= limit.rlim_cur)
        return 0;
    size_t size = (size_t)walk->ours->pool_chunks * CHUNK_BYTES;
    if (!walk->ours->pool || size <= limit.rlim_cur)
        return LINUX_CALL(mlockall, walk->flags);
    long result = LINUX_CALL(mlock2, walk->ours->pool, size, MLOCK_ONFAULT);
    LINUX_CALL(munlock, walk->ours->pool, size);
    return result;
}

static long lock_all(int flags)
{
    struct walk walk = {.ours = recorder(), .flags = flags};
    if (!walk.ours || !(flags & MCL_CURRENT) ||
        (flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT)) || !walk_mappings(&walk))
        return LINUX_CALL(mlockall, flags);
    long result = check_limit(&walk);
    /* Without MCL_FUTURE, the call ends an earlier one that had it. */
    if (result == 0)
        result = flags & MCL_FUTURE ? LINUX_CALL(mlockall, flags & ~MCL_CURRENT)
                                    : LINUX_CALL(munlockall, 0);
    if ((walk.locks = result == 0))
        walk_mappings(&walk);
    return result;
}

int memory_lock_all(int flags)
{
    long result = lock_all(flags);
    if (result != 0)
        errno = (int)-result;
    return result == 0 ? 0 : -1;
}
