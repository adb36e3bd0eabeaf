#include "record/attach/host_ids.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/procfs.h"

struct foreign_process {
    uint32_t pid;
    struct map tids, listed; /* by its own ids; and by ours */
};

static bool is_in_namespace(uint32_t pid, uint32_t inode)
{
    char path[32];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%u/ns/pid", pid);
    return !inode || (stat(path, &status) == 0 && (uint32_t)status.st_ino == inode);
}

static uint32_t find_process(const struct host_ids *ids, const struct slot *slot, uint32_t own_pid)
{
    pid_list all = procfs_processes();
    uint32_t found = 0;
    for (size_t i = all.count; i-- && !found;) {
        uint32_t pid = all.items[i];
        if (pid != (uint32_t)getpid() && is_in_namespace(pid, slot->pid_namespace) &&
            procfs_own_id(pid) == own_pid && procfs_may_hold(pid, ids->shared->id))
            found = pid;
    }
    free(all.items);
    return found;
}

static void list_threads(struct foreign_process *process)
{
    pid_list threads = procfs_threads(process->pid);
    for (size_t i = 0; i < threads.count; i++) {
        if (map_get(&process->listed, threads.items[i]))
            continue;
        map_put(&process->listed, threads.items[i], true);
        map_put(&process->tids, procfs_own_id(threads.items[i]), threads.items[i]);
    }
    free(threads.items);
}

struct blob_thread host_ids_find(struct host_ids *ids, const struct slot *slot,
                                 struct blob_thread given)
{
    if (!(slot->owner & SLOT_UNSEEN))
        return given;
    struct foreign_process *process = (void *)(uintptr_t)map_get(&ids->processes, given.process);
    if (!process) {
        process = memory_new(1, sizeof *process);
        process->pid = find_process(ids, slot, given.pid);
        map_put(&ids->processes, given.process, (uintptr_t)process);
    }
    if (!process->pid)
        return given;
    if (!map_get(&process->tids, given.tid))
        list_threads(process);
    uint32_t tid = (uint32_t)map_get(&process->tids, given.tid);
    return (struct blob_thread){given.process, process->pid, tid ? tid : given.tid};
}

static void free_process(void *value)
{
    struct foreign_process *process = value;
    if (!process)
        return;
    map_free(&process->tids);
    map_free(&process->listed);
    free(process);
}

void host_ids_forget(struct host_ids *ids, uint32_t process)
{
    free_process((void *)(uintptr_t)map_remove(&ids->processes, process));
}

void host_ids_free(struct host_ids *ids)
{
    map_free_with(&ids->processes, free_process);
}
