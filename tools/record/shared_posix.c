#include "record/shared.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"

/* Linux lets a removed segment be attached for as long as anyone has it. */
static void *create_segment(size_t size, int *id)
{
    *id = shmget(IPC_PRIVATE, size, IPC_CREAT | SHM_NORESERVE | 0600);
    if (*id < 0)
        return NULL;
    void *memory = shmat(*id, NULL, 0);
    int saved_errno = errno;
    shmctl(*id, IPC_RMID, NULL);
    errno = saved_errno;
    return memory == (void *)-1 ? NULL : memory;
}

static void hold_alive_mutex(struct session *session)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&session->recorder_alive, &attributes);
    pthread_mutex_lock(&session->recorder_alive);
}

/* The program inherits our limit on address space, and needs most of that for itself. */
static uint32_t affordable_chunks(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    uint64_t share = limit.rlim_cur / 8 / CHUNK_BYTES;
    return (uint32_t)MAX(SESSION_SPARE_CHUNKS + 128, MIN(SESSION_CHUNKS, share));
}

bool shared_map(struct shared *shared, struct error *error)
{
    shared->pool_chunks = affordable_chunks();
    struct session *session = shared->session = create_segment(sizeof *session, &shared->id);
    /* The pool is address space, not memory, but some systems limit even that. */
    while (session && shared->pool_chunks > SESSION_SPARE_CHUNKS &&
           !(shared->pool =
                 create_segment((size_t)shared->pool_chunks * CHUNK_BYTES, &session->pool_id)))
        shared->pool_chunks /= 2;
    if (!shared->pool)
        return fail(error,
                    "cannot create System V shared memory: %s. Check `ipcs -l` and `ulimit -v`, or "
                    "link the runtime and set FTRACE_OUTPUT.",
                    strerror(errno));
    struct stat status;
    if (stat("/proc/self/ns/pid", &status) == 0)
        session->pid_namespace = status.st_ino;
    hold_alive_mutex(session);
    snprintf(shared->setting, sizeof shared->setting, "%d %" PRIx64, shared->id, shared->nonce);
    return true;
}

bool shared_is_in_use(const struct shared *shared)
{
    struct shmid_ds status;
    return shmctl(shared->id, IPC_STAT, &status) == 0 && status.shm_nattch > 1;
}

/* The session stays mapped: the kernel releases the mutex in it when we exit. */
void shared_destroy(struct shared *shared)
{
    if (shared->pool)
        shmdt(shared->pool);
}

void shared_clear_chunk(void *chunk)
{
    madvise(chunk, CHUNK_BYTES, MADV_REMOVE);
}

void shared_sleep(struct shared *shared, uint32_t doorbell, long ns)
{
    struct timespec time = {0, ns};
    syscall(SYS_futex, &shared->session->doorbell, FUTEX_WAIT, doorbell, &time);
}

void shared_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}
