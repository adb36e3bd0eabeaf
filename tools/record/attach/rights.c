#include "record/attach/rights.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/attach/remote.h"
#include "record/attach/seccomp.h"
#include "record/attach/stop.h"
#include "record/attach/tasks.h"

static uint64_t number_in(uint32_t tid, const char *field, int base)
{
    char *status = procfs_read(tid, "status");
    uint64_t number = strtoull(procfs_field(status, field), NULL, base);
    free(status);
    return number;
}

static int yama_scope(void)
{
    FILE *file = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
    int digit = file ? fgetc(file) : EOF;
    if (file)
        fclose(file);
    return digit == EOF ? 0 : digit - '0';
}

/* In the order in which the kernel checks. */
static bool explain_refusal(uint32_t tid, struct error *error)
{
    bool is_capable = number_in((uint32_t)getpid(), "CapEff", 16) >> CAP_SYS_PTRACE & 1;
    const char *become_capable =
        geteuid() ? "Run ftrace with sudo." : "In a container, add `--cap-add SYS_PTRACE`.";
    uid_t owner = (uid_t)number_in(tid, "Uid", 10);
    const struct passwd *user = getpwuid(owner);
    if (!is_capable && owner != geteuid())
        return fail(error, "it belongs to another user, %s (uid %u). %s%s",
                    user ? user->pw_name : "who has no name here", owner, become_capable,
                    geteuid() ? " Or run it as that user." : "");
    char *maps = procfs_read(tid, "maps"); /* which Yama does not guard */
    bool may_read = maps != NULL;
    free(maps);
    if (!is_capable && !may_read)
        return fail(error,
                    "it is not dumpable, or has rights that you lack: it may be setuid, or have "
                    "changed its user or group. %s",
                    become_capable);
    int scope = yama_scope();
    if (scope >= 3)
        return fail(error, "Yama forbids all attaching until the next boot, since "
                           "kernel.yama.ptrace_scope is 3. Run it under `ftrace record` instead.");
    if (scope && !is_capable)
        return fail(error,
                    "Yama forbids it, since kernel.yama.ptrace_scope is %d. %s Or allow it for "
                    "your own processes:\n  sudo sysctl kernel.yama.ptrace_scope=0",
                    scope, become_capable);
    return fail(error, "the kernel forbids it. It may be in another user namespace, or SELinux or "
                       "AppArmor may deny ptrace: see the system's log.");
}

bool rights_check_access(uint32_t pid, struct error *error)
{
    if (!procfs_is_ours())
        return fail(error, "/proc is not mounted, or is that of another pid namespace. Mount it.");
    uint32_t tid = tasks_any_alive(pid), process = (uint32_t)number_in(pid, "Tgid", 10);
    if (!process && kill((pid_t)pid, 0) != 0 && errno == EPERM)
        return fail(error, "it belongs to another user. Run ftrace with sudo, or as that user.");
    if (!tid)
        return fail(error,
                    process ? "it has ended." : "there is no such process. See `pgrep -l NAME`.");
    if (process != pid)
        return fail(error, "that is a thread. Give the id of its process, %u.", process);
    int memory = remote_open(tid);
    if (memory >= 0)
        close(memory);
    else if (errno == EACCES || errno == EPERM)
        return explain_refusal(tid, error);
    return (memory >= 0 && number_in(tid, "VmSize", 10)) ||
           fail(error, "it is a thread of the kernel's, or is ending.");
}

bool rights_check(uint32_t pid, struct error *error)
{
    if (!rights_check_access(pid, error))
        return false;
    /* No process has this id, so any other answer is a filter's. */
    if (ptrace(PTRACE_SEIZE, 0, NULL, NULL) != 0 && errno != ESRCH)
        return fail(error, RIGHTS_OWN_SANDBOX);
    uint32_t tid = tasks_any_alive(pid), tracer = (uint32_t)number_in(tid, "TracerPid", 10);
    /* Our own sampler has a thread only for a moment. */
    if (tracer && number_in(tracer, "Tgid", 10) != (uint64_t)getppid())
        return fail(error, "it is being traced by %s (pid %u). Detach that first.",
                    tasks_look(tracer).name, tracer);
    if (tasks_look(tid).state == 'T')
        return fail(error, "it is stopped. Let it go on first:\n  kill -CONT %u", pid);
    char *status = procfs_read(tid, "status");
    const char *features = procfs_field(status, "x86_Thread_features");
    bool has_shadow_stack = strncmp(features, "shstk", strlen("shstk")) == 0;
    free(status);
    return !has_shadow_stack || fail(error, "it has a shadow stack, which forbids borrowing a "
                                            "thread. Run it under `ftrace record` instead.");
}

static bool check_filters(uint32_t pid, uint32_t tid, struct error *error)
{
    enum { TRIES = 100 };
    struct stop stop = {.tracee = {.pid = pid, .tid = tid}};
    int tries = 0;
    for (; tries < TRIES && !stop_begin(&stop); tries++) {
        if (strchr("XZ", tasks_look(tid).state))
            return true;
        usleep(1000);
    }
    const char *call = NULL;
    bool is_read = tries < TRIES && seccomp_find_forbidden(tid, &call);
    if (tries < TRIES)
        stop_end(&stop);
    if (!is_read)
        return fail(error, "it has a seccomp filter, which may kill it for the runtime's system "
                           "calls, and which only root outside any container can read. Run ftrace "
                           "as that, or start the program without its sandbox.");
    return !call || fail(error,
                         "its seccomp filter forbids %s(), which the runtime needs. Allow that, or "
                         "start the program without its sandbox.",
                         call);
}

/* Each thread has filters of its own. As many as we have are taken for the container's that we are
 * both in, under which we make the same calls. */
bool rights_check_sandbox(uint32_t pid, struct error *error)
{
    uint64_t ours = number_in((uint32_t)getpid(), "Seccomp_filters", 10), checked = 0;
    bool are_filtered = number_in((uint32_t)getpid(), "Seccomp", 10), is_allowed = true;
    pid_list threads = procfs_threads(pid);
    for (size_t i = 0; i < threads.count && is_allowed; i++) {
        uint32_t tid = threads.items[i];
        uint64_t mode = number_in(tid, "Seccomp", 10);
        uint64_t count = mode ? number_in(tid, "Seccomp_filters", 10) : 0;
        if (mode == SECCOMP_MODE_STRICT) {
            is_allowed = fail(error, "it is in seccomp's strict mode, which forbids the runtime's "
                                     "system calls. Start the program without its sandbox.");
        } else if (mode && !(are_filtered && count <= ours) && !(checked >> count % 64 & 1)) {
            is_allowed = check_filters(pid, tid, error);
            checked |= (uint64_t)1 << count % 64;
        }
    }
    free(threads.items);
    return is_allowed;
}
