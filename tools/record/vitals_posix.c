#include "record/vitals.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/procfs.h"

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum { STAT_STATE = 3, STAT_USER_TIME = 14, STAT_SYSTEM_TIME = 15, STAT_EXIT_CODE = 52 };

/* The first version of the kernel's struct pidfd_info. Linux 6.15 added the status. */
struct process_info {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t wait_status;
};
#define GET_PROCESS_INFO _IOWR(0xff, 11, struct process_info)
enum { INFO_HAS_STATUS = 1 << 3 };

/* The second field is a name in parentheses, which may hold any byte. */
static const char *stat_field(const char *stat, int field)
{
    const char *at = stat ? strrchr(stat, ')') : NULL;
    for (int i = 2; at && i < field; i++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

static bool has_name(const char *stat, const char *name)
{
    const char *first = strchr(stat, '(') + 1;
    size_t length = (size_t)(strrchr(stat, ')') - first);
    return length == strlen(name) && memcmp(first, name, length) == 0;
}

bool vitals_of_thread(const struct shared *shared, uint32_t pid, uint32_t tid, const char *name,
                      struct thread_vitals *vitals)
{
    char file[32];
    snprintf(file, sizeof file, "task/%u/stat", tid);
    char *stat = procfs_read(pid, file);
    char state = *stat_field(stat, STAT_STATE);
    if (state) {
        uint64_t steps = strtoull(stat_field(stat, STAT_USER_TIME), NULL, 10) +
                         strtoull(stat_field(stat, STAT_SYSTEM_TIME), NULL, 10);
        bool has_ended = state == 'Z' || state == 'X';
        /* An exec renames the first thread, and its name is far cheaper to read than its maps. */
        *vitals = (struct thread_vitals){
            .cpu_ns = steps * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK)),
            .is_running = state == 'R',
            .has_ended = has_ended,
            .has_left = has_ended ||
                        (tid == pid && !has_name(stat, name) && !procfs_may_hold(pid, shared->id)),
        };
    }
    free(stat);
    return state;
}

/* Half of the descriptors are left for everything else. */
process_handle vitals_open(uint32_t pid)
{
    struct rlimit limit = {0, 0};
    getrlimit(RLIMIT_NOFILE, &limit);
    long file = syscall(SYS_pidfd_open, pid, 0);
    if (file < 0 || (rlim_t)file < MIN(limit.rlim_cur / 2, 1024))
        return file + 1;
    close((int)file);
    return 0;
}

bool vitals_has_ended(process_handle handle)
{
    struct pollfd watch = {.fd = (int)handle - 1, .events = POLLIN};
    return poll(&watch, 1, 0) > 0;
}

/* /proc shows 0 to those who may not know, and may show another process once this one is reaped. */
static int zombie_status(int file, uint32_t pid)
{
    char *stat = procfs_read(pid, "stat");
    int wait_status = (int)strtol(stat_field(stat, STAT_EXIT_CODE), NULL, 10);
    bool is_zombie = *stat_field(stat, STAT_STATE) == 'Z';
    free(stat);
    return is_zombie && syscall(SYS_pidfd_send_signal, file, 0, NULL, 0) == 0 ? wait_status : 0;
}

bool vitals_status(process_handle handle, uint32_t pid, int *status)
{
    int file = (int)handle - 1, wait_status = zombie_status(file, pid);
    if (!wait_status) {
        struct process_info info = {.mask = INFO_HAS_STATUS};
        if (ioctl(file, GET_PROCESS_INFO, &info) != 0 || !(info.mask & INFO_HAS_STATUS))
            return false;
        wait_status = info.wait_status;
    }
    *status = WIFSIGNALED(wait_status) ? -WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
    return true;
}

void vitals_close(process_handle handle)
{
    if (handle)
        close((int)handle - 1);
}

bool vitals_is_crash(int status)
{
    return status < 0 && status != -SIGTERM && status != -SIGINT && status != -SIGHUP &&
           status != -SIGPIPE;
}
