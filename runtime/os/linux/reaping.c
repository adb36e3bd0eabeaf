#include "reaping.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "launches.h"
#include "os.h"
#include "plan.h"
#include "real.h"
#include "session.h"

/* A process that is being recorded makes no system call here. */
static void post(pid_t pid, int status)
{
    const struct recording *recording = plan_in_force->recording;
    if (recording && recording->toggles && this_process->joined == recording) {
        const struct session_recording *ours = session_of(recording);
        reaped_post(&ours->session->reaped, ours->pid_namespace, (uint32_t)pid, status);
        return;
    }
    struct session *session = launches_borrow_session();
    if (!session)
        return;
    struct stat space = {0};
    LINUX_CALL(newfstatat, AT_FDCWD, "/proc/self/ns/pid", &space, 0);
    if (session->protocol >= SESSION_PROTOCOL)
        reaped_post(&session->reaped, (uint32_t)space.st_ino, (uint32_t)pid, status);
    LINUX_CALL(shmdt, session);
}

static pid_t pass_on(pid_t pid, const int *status)
{
    if (pid > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)))
        post(pid, WIFEXITED(*status) ? WEXITSTATUS(*status) : -WTERMSIG(*status));
    return pid;
}

static pid_t our_wait(int *status)
{
    int own = 0;
    status = status ? status : &own;
    return pass_on(REAL(wait)(status), status);
}

static pid_t our_waitpid(pid_t pid, int *status, int options)
{
    int own = 0;
    status = status ? status : &own;
    return pass_on(REAL(waitpid)(pid, status, options), status);
}

static pid_t our_wait3(int *status, int options, struct rusage *usage)
{
    int own = 0;
    status = status ? status : &own;
    return pass_on(REAL(wait3)(status, options, usage), status);
}

static pid_t our_wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    int own = 0;
    status = status ? status : &own;
    return pass_on(REAL(wait4)(pid, status, options, usage), status);
}

static int our_waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
    siginfo_t own;
    info = info ? info : &own;
    int result = REAL(waitid)(type, id, info, options);
    if (result != 0 || info->si_pid <= 0)
        return result;
    if (info->si_code == CLD_EXITED)
        post(info->si_pid, info->si_status);
    else if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
        post(info->si_pid, -info->si_status);
    return result;
}

void *reaping_stand_in(enum interposed which)
{
    static void *const stand_ins[INTERPOSED_COUNT] = {
        [WHICH_wait] = our_wait,   [WHICH_waitpid] = our_waitpid, [WHICH_wait3] = our_wait3,
        [WHICH_wait4] = our_wait4, [WHICH_waitid] = our_waitid,
    };
    return stand_ins[which];
}
