#include "record/shared.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "runtime/attach_layout.h"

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

uint32_t shared_chunks_within(uint64_t bytes)
{
    return (uint32_t)MAX(SESSION_SPARE_CHUNKS + 128, MIN(SESSION_CHUNKS, bytes / 8 / CHUNK_BYTES));
}

/* The program inherits our limit on address space, and needs most of that for itself. */
static uint32_t affordable_chunks(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return shared_chunks_within(limit.rlim_cur);
}

/* Sealed, since we would fault if a process made it shorter. */
static bool create_file(struct shared *shared, struct error *error)
{
    size_t size = ATTACH_POOL_OFFSET + (size_t)shared->pool_chunks * CHUNK_BYTES;
    int file = shared->descriptor = memfd_create(ATTACH_FILE_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    struct stat status;
    char *memory = MAP_FAILED;
    signal(SIGXFSZ, SIG_IGN);
    if (file >= 0 && ftruncate(file, (off_t)size) == 0 && fstat(file, &status) == 0 &&
        fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, 0);
    if (memory == MAP_FAILED)
        return fail(error, "cannot create shared memory: %s. Check `ulimit -f` and `ulimit -v`.",
                    strerror(errno));
    shared->id = (int)status.st_ino;
    shared->session = (struct session *)memory;
    shared->pool = memory + ATTACH_POOL_OFFSET;
    return true;
}

static bool create_segments(struct shared *shared, struct error *error)
{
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
    return true;
}

bool shared_map(struct shared *shared, struct error *error)
{
    shared->pool_chunks = affordable_chunks();
    if (!(shared->is_passed ? create_file : create_segments)(shared, error))
        return false;
    struct session *session = shared->session;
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
    return !shared->is_passed && shmctl(shared->id, IPC_STAT, &status) == 0 &&
           status.shm_nattch > 1;
}

/* The session stays mapped: the kernel releases the mutex in it when we exit. */
void shared_destroy(struct shared *shared)
{
    if (shared->pool && shared->is_passed)
        close(shared->descriptor);
    else if (shared->pool)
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
