/* Memory, threads and the process, on Linux. */
#include "os.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "memory_place.h"

extern struct thread thread_unborn;
_Thread_local struct thread *volatile this_thread OS_STATIC_TLS = &thread_unborn;
char **linux_first_environment;

/* The signals that os_hold_signals() blocked, and that were not blocked before. */
static _Thread_local uint64_t held_signals OS_STATIC_TLS;
static void (*thread_exits)(void);

static pthread_key_t exit_key;
static bool has_exit_key;

void *os_allocate(size_t size)
{
    return linux_mapped(
        LINUX_CALL(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

void *os_allocate_wiped_on_fork(size_t size)
{
    void *memory = os_allocate(size);
    if (memory)
        LINUX_CALL(madvise, memory, size, MADV_WIPEONFORK);
    return memory;
}

void os_free(void *memory, size_t size)
{
    LINUX_CALL(munmap, memory, size);
}

void os_blank(void *memory, size_t size)
{
    memory_place(memory, size, -1, 0);
}

void os_block_interruptions(struct os_interruptions *saved)
{
    uint64_t all = UINT64_MAX;
    LINUX_CALL(rt_sigprocmask, SIG_SETMASK, &all, &saved->signal_mask, sizeof all);
}

void os_restore_interruptions(const struct os_interruptions *saved)
{
    LINUX_CALL(rt_sigprocmask, SIG_SETMASK, &saved->signal_mask, 0, sizeof saved->signal_mask);
}

void os_hold_signals(void)
{
    uint64_t before = 0;
    LINUX_CALL(rt_sigprocmask, SIG_BLOCK, &(uint64_t){LINUX_PATIENT_SIGNALS}, &before,
               sizeof before);
    held_signals |= LINUX_PATIENT_SIGNALS & ~before;
}

void os_release_signals(void)
{
    uint64_t held = held_signals;
    held_signals = 0;
    if (held)
        LINUX_CALL(rt_sigprocmask, SIG_UNBLOCK, &held, 0, sizeof held);
}

/* nanosleep() would make the kernel forget a sleep that a recorder has interrupted. */
void os_pause(unsigned tries)
{
    struct timespec time = {0, tries < 64 ? 50000 : 1000000};
    if (tries < 8)
        LINUX_CALL(sched_yield, 0);
    else
        LINUX_CALL(ppoll, 0, 0, &time);
}

uint32_t os_process_id(void)
{
    return (uint32_t)LINUX_CALL(getpid, 0);
}

uint32_t os_thread_id(void)
{
    return (uint32_t)LINUX_CALL(gettid, 0);
}

bool os_thread_is_gone(uint32_t pid, uint32_t tid)
{
    return LINUX_CALL(tgkill, pid, tid, 0) == -ESRCH;
}

bool os_is_alone(void)
{
    /* From glibc 2.32. */
    extern char __libc_single_threaded __attribute__((weak, visibility("default")));
    return &__libc_single_threaded && __libc_single_threaded;
}

void os_thread_name(char *name, size_t size)
{
    if (size >= 16)
        LINUX_CALL(prctl, PR_GET_NAME, name);
}

const char *os_program_path(void)
{
    static char path[4096];
    if (!*path)
        LINUX_CALL(readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
    return path;
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    thread_exits();
}

/* glibc holds the values of its first 32 keys in the thread itself, and allocates for others. */
void os_watch_thread_exit(void)
{
    if (has_exit_key && exit_key < 32)
        pthread_setspecific(exit_key, &exit_key);
}

uint64_t os_thread_cpu_ns(void)
{
    return linux_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t os_unix_ns(void)
{
    return linux_clock_ns(CLOCK_REALTIME);
}

bool os_may_write_files(void)
{
    return !getauxval(AT_SECURE);
}

const char *os_setting(const char *name)
{
    size_t length = strlen(name);
    char **environment = environ ? environ : linux_first_environment;
    for (; environment && *environment && os_may_write_files(); environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return (*environment)[length + 1] ? *environment + length + 1 : NULL;
    return NULL;
}

void os_complain(const char *text)
{
    LINUX_CALL(write, STDERR_FILENO, text, strlen(text));
}

bool os_absolute_path(const char *path, char *absolute, size_t size)
{
    long length = *path == '/' ? 0 : LINUX_CALL(getcwd, absolute, size);
    if (length < 0 || (size_t)length + strlen(path) >= size)
        return false;
    if (length)
        absolute[length - 1] = '/';
    memcpy(absolute + length, path, strlen(path) + 1);
    return true;
}

/* pthread_atfork() would drop the handlers as our destructors run, and other code runs later. */
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                      void *owner);

void os_init(const struct os_callbacks *callbacks)
{
    thread_exits = callbacks->thread_exits;
    __atomic_store_n(&has_exit_key, pthread_key_create(&exit_key, on_thread_exit) == 0,
                     __ATOMIC_RELEASE);
    __register_atfork(callbacks->before_fork, callbacks->after_fork_in_parent,
                      callbacks->after_fork_in_child, NULL);
}
