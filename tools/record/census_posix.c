#include "record/census.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/clocks.h"
#include "record/procfs.h"

/* The first listing may be older than the thread, and the kernel may skip a thread in one that it
 * makes while the thread before ends. */
enum { MISSES_OF_THE_GONE = 4 };

void census_expire(struct census *census)
{
    if (census->is_fresh && clocks_ns(CLOCK_MONOTONIC) >= census->next_ns)
        census->is_fresh = false;
}

static void forget_processes(struct census *census)
{
    for (; census->processes.count; census->processes.count--)
        map_free(&census->processes.items[census->processes.count - 1].threads);
}

static void list_processes(struct census *census)
{
    uint64_t cpu_ns = clocks_ns(CLOCK_THREAD_CPUTIME_ID);
    forget_processes(census);
    census->is_whole = procfs_is_whole();
    pid_list pids = procfs_processes();
    for (size_t i = 0; i < pids.count; i++)
        *ARRAY_ADD(census->processes) =
            (struct census_process){.pid = pids.items[i], .own_pid = procfs_own_id(pids.items[i])};
    free(pids.items);
    census->listing++;
    census->is_fresh = true;
    census->next_ns =
        clocks_ns(CLOCK_MONOTONIC) + 10 * (clocks_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
}

static void examine(struct census_process *process, const struct shared *shared)
{
    process->is_examined = true;
    /* The recorder has the memory too, and may be the first process of its namespace. */
    if (process->pid == (uint32_t)getpid() || !procfs_may_hold(process->pid, shared->id))
        return;
    char path[32];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%u/ns/pid", process->pid);
    process->pid_namespace = stat(path, &status) == 0 ? (uint32_t)status.st_ino : 0;
    pid_list threads = procfs_threads(process->pid);
    for (size_t i = 0; i < threads.count; i++)
        map_put(&process->threads, procfs_own_id(threads.items[i]), threads.items[i]);
    free(threads.items);
}

/* Where namespaces are not known, others may have threads with the same ids. While two do, it is
 * not found. One that is found in error outlives the true one, which was gone by then. */
static void seek(struct census *census, const struct shared *shared, struct watched *thread)
{
    uint64_t found = 0;
    size_t matches = 0;
    for (size_t i = 0; i < census->processes.count; i++) {
        struct census_process *process = &census->processes.items[i];
        if (process->own_pid != (thread->owner & ~SLOT_UNSEEN) >> 32)
            continue;
        if (!process->is_examined)
            examine(process, shared);
        uint64_t tid = map_get(&process->threads, (uint32_t)thread->owner);
        if (tid && (!thread->pid_namespace || !process->pid_namespace ||
                    thread->pid_namespace == process->pid_namespace)) {
            found = (uint64_t)process->pid << 32 | tid;
            matches++;
        }
    }
    thread->misses = matches || !census->is_whole ? 0 : thread->misses + 1;
    if (matches == 1 && thread->listing && census->is_whole)
        thread->found = found;
    thread->listing = census->listing;
}

bool census_is_gone(struct census *census, const struct shared *shared, struct watched *thread)
{
    if (!(thread->owner & SLOT_UNSEEN))
        thread->found = thread->owner;
    if (thread->found)
        return tgkill((pid_t)(thread->found >> 32), (pid_t)thread->found, 0) != 0 && errno == ESRCH;
    if (!census->is_fresh)
        list_processes(census);
    if (thread->listing != census->listing)
        seek(census, shared, thread);
    return thread->misses >= MISSES_OF_THE_GONE;
}

void census_free(struct census *census)
{
    forget_processes(census);
    free(census->processes.items);
}
