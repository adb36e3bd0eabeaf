#include "record/attach/stop.h"

#include <pthread.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "record/attach/tasks.h"

static enum stop_cost cost_of(const struct system_call *call)
{
    const uint64_t *arguments = call->arguments;
    switch (call->number) {
#ifdef SYS_poll
    case SYS_poll:
    case SYS_select:
    case SYS_pause:
#endif
    case SYS_futex:
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_restart_syscall:
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_rt_sigsuspend:
    case SYS_wait4:
    case SYS_waitid:
    case SYS_read:
    case SYS_readv:
    case SYS_accept:
    case SYS_accept4:
    case SYS_flock:
    case SYS_msgrcv:
        return STOP_IS_FREE;
    case SYS_recvfrom:
        return arguments[3] & MSG_WAITALL ? STOP_SPLITS_CALL : STOP_IS_FREE;
    case SYS_recvmsg:
        return arguments[2] & MSG_WAITALL ? STOP_SPLITS_CALL : STOP_IS_FREE;
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
        return (int)arguments[3] < 0 ? STOP_IS_FREE : STOP_RESTARTS_TIMEOUT;
    case SYS_rt_sigtimedwait:
        return arguments[2] ? STOP_RESTARTS_TIMEOUT : STOP_IS_FREE;
    default:
        return STOP_SPLITS_CALL;
    }
}

/* The file says "running", or has the call, its arguments, the stack pointer and the pc. */
struct stop_forecast stop_forecast(uint32_t tid)
{
    char state = tasks_look(tid).state;
    if (state != 'S')
        return (struct stop_forecast){.cost = state == 'R' ? STOP_DELAYS_WORK : STOP_IS_IMPOSSIBLE};
    char *text = procfs_read(tid, "syscall"), *at = text;
    struct stop_forecast forecast = {.cost = STOP_DELAYS_WORK};
    if (text && *text >= '0' && *text <= '9') {
        struct system_call call = {.number = strtoull(at, &at, 10)};
        for (size_t i = 0; i < COUNT_OF(call.arguments); i++)
            call.arguments[i] = strtoull(at, &at, 16);
        forecast.cost = cost_of(&call);
        forecast.stack = strtoull(at, &at, 16);
        forecast.pc = strtoull(at, &at, 16);
    }
    free(text);
    return forecast;
}

/* A stop is only looked at. One that has been waited for would lose its signal if we were killed.
 */
static bool await_stop(struct stop *stop)
{
    struct tracee *tracee = &stop->tracee;
    sigset_t news, original;
    sigemptyset(&news);
    sigaddset(&news, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &news, &original);
    bool is_stopped = false, is_gone = false;
    while (!is_stopped && !is_gone) {
        siginfo_t info = {0};
        if (waitid(P_PID, tracee->tid, &info, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL)) {
            /* A thread that calls exec takes its process's id. */
            is_gone = tracee->tid == tracee->pid;
            tracee->tid = tracee->pid;
        } else if (!info.si_pid) {
            is_gone = sigtimedwait(&news, NULL, &(struct timespec){0, 2000000}) < 0 &&
                      tasks_look(tracee->tid).state == 'Z';
        } else if (!(is_stopped =
                         info.si_code == CLD_TRAPPED &&
                         ptrace(PTRACE_GETSIGINFO, tracee->tid, NULL, &stop->cause) == 0)) {
            /* It has ended, and its parent is waiting for us; or has just called exec. */
            waitid(P_PID, tracee->tid, &info, WSTOPPED | WEXITED | WNOHANG | __WALL);
            is_stopped = ptrace(PTRACE_GETSIGINFO, tracee->tid, NULL, &stop->cause) == 0;
        }
    }
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    return is_stopped;
}

static bool is_event(const struct stop *stop)
{
    return stop->cause.si_code >> 8 == PTRACE_EVENT_STOP;
}

bool stop_begin(struct stop *stop)
{
    if (ptrace(PTRACE_SEIZE, stop->tracee.tid, NULL, PTRACE_O_TRACESYSGOOD) != 0)
        return false;
    ptrace(PTRACE_INTERRUPT, stop->tracee.tid, NULL, NULL);
    if (!await_stop(stop))
        return false;
    if (is_event(stop) && stop->cause.si_signo == SIGTRAP)
        return true;
    stop_end(stop);
    return false;
}

void stop_end(struct stop *stop)
{
    while (!tracee_resume(&stop->tracee, &stop->cause) && await_stop(stop))
        continue;
    free(stop->tracee.transfer);
    stop->tracee.transfer = NULL;
}

bool stop_at_call(struct stop *stop, long number, bool has_returned)
{
    enum { MOST_STOPS = 16 };
    long entered = has_returned ? number : -1;
    for (int i = 0; i < MOST_STOPS; i++) {
        if (ptrace(PTRACE_SYSCALL, stop->tracee.tid, NULL, NULL) != 0 || !await_stop(stop))
            return false;
        if (stop->cause.si_signo != SIGTRAP || stop->cause.si_code != (SIGTRAP | 0x80)) {
            long signal = is_event(stop) ? 0 : stop->cause.si_signo;
            ptrace(PTRACE_DETACH, stop->tracee.tid, NULL, signal);
            return false;
        }
        struct __ptrace_syscall_info call = {0};
        ptrace(PTRACE_GET_SYSCALL_INFO, stop->tracee.tid, sizeof call, &call);
        if (call.op == PTRACE_SYSCALL_INFO_ENTRY)
            entered = (long)call.entry.nr;
        if (entered == number && (call.op == PTRACE_SYSCALL_INFO_EXIT) == has_returned)
            return true;
    }
    stop_detach(stop);
    return false;
}

void stop_detach(const struct stop *stop)
{
    ptrace(PTRACE_DETACH, stop->tracee.tid, NULL, NULL);
}
