#include "record/peer.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/procfs.h"

static bool has_our_credentials(uint32_t tid)
{
    /* Landlock shows nowhere, but without CAP_SYS_ADMIN it takes NoNewPrivs. */
    static const char *const same[] = {"Uid",        "Gid",     "Groups",
                                       "NoNewPrivs", "Seccomp", "Seccomp_filters"};
    char *theirs = procfs_read(tid, "status"), *ours = procfs_read((uint32_t)getpid(), "status");
    bool has_all = theirs && ours &&
                   !(strtoull(procfs_field(ours, "CapEff"), NULL, 16) &
                     ~strtoull(procfs_field(theirs, "CapEff"), NULL, 16));
    for (size_t i = 0; has_all && i < COUNT_OF(same); i++) {
        const char *value = procfs_field(ours, same[i]);
        has_all = strncmp(value, procfs_field(theirs, same[i]), strcspn(value, "\n") + 1) == 0;
    }
    free(theirs);
    free(ours);
    return has_all;
}

/* Of SELinux, AppArmor and the like. */
static bool has_our_label(uint32_t tid)
{
    char *theirs = procfs_read(tid, "attr/current");
    char *ours = procfs_read((uint32_t)getpid(), "attr/current");
    bool is_same = !ours || (theirs && strcmp(theirs, ours) == 0);
    free(theirs);
    free(ours);
    return is_same;
}

static bool shares(uint32_t tid, const char *link)
{
    char their_path[48], our_path[48];
    snprintf(their_path, sizeof their_path, "/proc/%u/%s", tid, link);
    snprintf(our_path, sizeof our_path, "/proc/self/%s", link);
    struct stat theirs, ours;
    return stat(our_path, &ours) != 0 ||
           (stat(their_path, &theirs) == 0 && theirs.st_dev == ours.st_dev &&
            theirs.st_ino == ours.st_ino);
}

/* Threads share their memory, so a process has the rights of any one of them. */
static bool has_our_rights(uint32_t pid)
{
    pid_list threads = procfs_threads(pid);
    bool has_all = false;
    for (size_t i = 0; i < threads.count && !has_all; i++) {
        uint32_t tid = threads.items[i];
        has_all = has_our_credentials(tid) && has_our_label(tid) && shares(tid, "ns/user") &&
                  shares(tid, "ns/mnt") && shares(tid, "ns/pid") && shares(tid, "root");
    }
    free(threads.items);
    return has_all;
}

bool peer_has_our_rights(const struct shared *shared, uint32_t pid)
{
    pid_list processes = procfs_processes();
    bool is_found = false, is_trusted = procfs_is_whole();
    for (size_t i = 0; i < processes.count && is_trusted; i++) {
        uint32_t other = processes.items[i];
        if (other == (uint32_t)getpid() || !procfs_may_hold(other, shared->id))
            continue;
        bool has_all = has_our_rights(other);
        is_found |= has_all && other == pid;
        /* One that has just ended shows no rights. */
        is_trusted = has_all || !procfs_may_hold(other, shared->id);
    }
    free(processes.items);
    return is_found && is_trusted;
}

bool peer_waits_on(const struct shared *shared, uint32_t tid, const _Atomic uint32_t *word)
{
    char *maps = procfs_read(tid, "maps");
    uint64_t start = procfs_find_segment(maps, shared->id);
    free(maps);
    char wanted[48];
    size_t length =
        (size_t)snprintf(wanted, sizeof wanted, "%d %#jx ", SYS_futex,
                         (uintmax_t)start + ((uintptr_t)word - (uintptr_t)shared->session));
    bool waits = false, is_running = false;
    /* One that has no processor has had no chance to. */
    for (int tries = 0; start && !waits && tries < (is_running ? 30000 : 1000); tries++) {
        char *call = procfs_read(tid, "syscall");
        waits = call && strncmp(call, wanted, length) == 0;
        is_running = call && *call == 'r';
        free(call);
        if (!waits)
            usleep(1000);
    }
    return waits;
}
