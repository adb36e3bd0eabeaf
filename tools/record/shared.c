#include "record/shared.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch_clock.h"
#include "base/memory.h"
#include "record/clocks.h"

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

static bool add_filters(struct session *session, size_t *used, char sign, const char *const *globs,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t size = strlen(globs[i]) + 2;
        if (size + 1 >= sizeof session->filters - *used)
            return false;
        snprintf(session->filters + *used, size, "%c%s", sign, globs[i]);
        *used += size;
    }
    return true;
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

bool shared_create(struct shared *shared, const struct record_options *options,
                   enum event_clock clock, struct error *error)
{
    *shared = (struct shared){.pool_chunks = affordable_chunks()};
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
    size_t used = 0;
    bool do_fit = add_filters(session, &used, '+', options->include, options->include_count) &&
                  add_filters(session, &used, '-', options->exclude, options->exclude_count);
    used++;
    if (!do_fit || !add_filters(session, &used, '=', options->keep, options->keep_count))
        return fail(error, "the patterns pass the limit of 256 KiB in all. Use wider globs.");
    struct stat status;
    if (stat("/proc/self/ns/pid", &status) == 0)
        session->pid_namespace = status.st_ino;
    session->magic = session->end_magic = SESSION_MAGIC;
    session->protocol = SESSION_PROTOCOL;
    session->budget = (uint32_t)(options->budget * 1e6 + 0.5);
    session->nonce = shared->nonce = clocks_ns(CLOCK_REALTIME);
    session->pool_chunks = shared->pool_chunks;
    session->clock = clock;
    session->reads_tapes = clock == EVENT_CLOCK_SAMPLED;
    memcpy(session->arch, ARCH_NAME, sizeof ARCH_NAME);
    session->counts_only = options->counts_only;
    session->starts_paused = options->paused;
    session->wants_code = options->sample;
    hold_alive_mutex(session);
    snprintf(shared->setting, sizeof shared->setting, "%d %" PRIx64, shared->id, session->nonce);
    return true;
}

void shared_close(struct shared *shared)
{
    shared->session->is_closed = shared->is_closed = 1;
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

void shared_sleep(struct shared *shared, uint32_t doorbell, long ns)
{
    struct timespec time = {0, ns};
    syscall(SYS_futex, &shared->session->doorbell, FUTEX_WAIT, doorbell, &time);
}

void shared_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}
