/* A session on Linux: two System V segments, and futexes in them. */
#include <fcntl.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "os.h"
#include "session.h"

static void *attach(long id, void *address, size_t size)
{
    void *memory = linux_mapped(LINUX_CALL(shmat, id, address, address ? SHM_REMAP : 0));
    if (memory)
        LINUX_CALL(madvise, memory, size, MADV_DONTDUMP);
    return memory;
}

/* A private page for the recording and its wake table, and then the session. */
static size_t whole_size(void)
{
    return getauxval(AT_PAGESZ) + sizeof(struct session);
}

struct session_recording *os_session_attach(const char *setting)
{
    struct session_recording *ours = os_allocate(whole_size());
    if (!ours)
        return NULL;
    long id = strtol(setting, NULL, 10);
    struct shmid_ds status = {0};
    if (LINUX_CALL(shmctl, id, IPC_STAT, &status) == 0 && status.shm_segsz == sizeof *ours->session)
        ours->session = attach(id, (char *)ours + getauxval(AT_PAGESZ), sizeof *ours->session);
    if (ours->session)
        return ours;
    os_session_abandon(ours);
    return NULL;
}

void os_session_abandon(struct session_recording *ours)
{
    os_free(ours, whole_size());
}

char *os_session_attach_pool(const struct session_recording *ours)
{
    return attach(ours->session->pool_id, NULL, (size_t)ours->pool_chunks * CHUNK_BYTES);
}

void os_session_locate(struct session_recording *ours)
{
    struct stat status = {0};
    ours->recorder_sees_ids =
        LINUX_CALL(newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0) == 0 &&
        status.st_ino == ours->session->pid_namespace;
    ours->pid_namespace = (uint32_t)status.st_ino;
}

bool os_session_has_recorder(const struct session_recording *ours)
{
    /* A robust mutex begins with its futex: the owner's id, until the owner dies. */
    uint32_t futex = *(volatile uint32_t *)&ours->session->recorder_alive;
    return (futex & FUTEX_TID_MASK) && !(futex & FUTEX_OWNER_DIED);
}

void os_session_wake(struct session *session, _Atomic uint32_t *word)
{
    (void)session;
    LINUX_CALL(futex, word, FUTEX_WAKE, 1);
}

void os_session_wait(struct session *session, _Atomic uint32_t *word, uint32_t seen)
{
    (void)session;
    struct timespec time = {0, 20000000};
    LINUX_CALL(futex, word, FUTEX_WAIT, seen, &time);
}
