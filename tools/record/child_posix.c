#include "record/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "record/emulator.h"
#include "record/guests.h"
#include "runtime/session_layout.h"

static const int handled[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
                              SIGALRM, SIGCHLD, SIGPIPE, SIGXFSZ, SIGWINCH};

static struct {
    _Atomic pid_t forward_to;
    bool takes_toggles, takes_snapshots;
    _Atomic unsigned toggles, snapshots, ends, deaths;
} signals;

static void on_signal(int number, siginfo_t *info, void *unused)
{
    (void)unused;
    int saved_errno = errno;
    if (number == SIGCHLD) {
        signals.deaths++;
    } else if (number == SIGUSR2 && signals.takes_toggles) {
        signals.toggles++;
    } else if (number == SIGUSR1 && signals.takes_snapshots) {
        signals.snapshots++;
    } else if (number != SIGPIPE && number != SIGXFSZ) {
        signals.ends +=
            number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
        /* What the terminal sends, or the program sends to its own group, has reached it already.
         */
        pid_t child = signals.forward_to;
        if (child && info->si_code <= 0 && info->si_pid != child)
            kill(child, number);
    }
    errno = saved_errno;
}

static sigset_t handled_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaddset(&set, handled[i]);
    return set;
}

static void prepend(const char *name, const char *value)
{
    const char *old = getenv(name);
    char *joined = memory_format("%s%s%s", value, old && *old ? ":" : "", old ? old : "");
    setenv(name, joined, 1);
    free(joined);
}

/* LD_PRELOAD is split at spaces and colons, so such a path goes by way of a descriptor of ours. */
static char *loader_path(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    if (strpbrk(path, " :;$,"))
        return memory_format("/proc/%d/fd/%d", getpid(), file);
    close(file);
    return memory_format("%s", path);
}

/* The folder of our stand-ins for other profilers' libraries, or NULL. */
static char *jit_folder(const char *runtime)
{
    char *folder = memory_format("%.*sjit", (int)(basename(runtime) - runtime), runtime);
    char *path = loader_path(folder);
    free(folder);
    return path;
}

static void offer_jit_libraries(const char *folder)
{
    char *collector = memory_format("%s/libftrace-vtune.so", folder);
    setenv("INTEL_JIT_PROFILER64", collector, 1);
    prepend("LD_LIBRARY_PATH", folder);
    free(collector);
}

/* The library that loads the adapters, or NULL. */
static char *guest_loader(const struct record_options *options)
{
    char *loader = guests_loader(options), *path = loader ? loader_path(loader) : NULL;
    free(loader);
    return path;
}

static void run_command(const struct record_options *options, const char *preload,
                        const char *session, int gate, int report)
{
    char go;
    if (read(gate, &go, 1) != 1)
        _exit(125);
    for (int i = 0; options->watcher && i < (int)COUNT_OF(options->watcher->streams); i++)
        dup2(options->watcher->streams[i], i);
    setenv(SESSION_VARIABLE, session, 1);
    if (emulator_target(options))
        emulator_preload(preload);
    else
        prepend("LD_PRELOAD", preload);
    /* AddressSanitizer refuses to start unless it is the first library, in case that has a malloc.
     */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
    execvp(options->command[0], options->command);
    int failure = errno;
    _exit(write(report, &failure, sizeof failure) == sizeof failure ? 127 : 125);
}

bool child_prepare(struct child *child, const struct record_options *options, const char *session,
                   struct error *error)
{
    if (!guests_check(options, error))
        return false;
    const char *target = emulator_target(options);
    char *runtime =
        target ? emulator_runtime(options, target) : memory_format("%s", options->runtime);
    char *preload = loader_path(runtime);
    if (!preload)
        fail(error, "cannot open the runtime, %s: %s. %s", runtime, strerror(errno),
             target ? "Install the cross compiler, and rebuild ftrace." : "Reinstall ftrace.");
    free(runtime);
    if (!preload)
        return false;
    char *jit = options->sample ? jit_folder(options->runtime) : NULL;
    char *guests = guest_loader(options);
    sigset_t ours = handled_signals(), original;
    sigprocmask(SIG_BLOCK, &ours, &original);
    /* Orphans come to us, so that we know when the last has gone. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    /* The child keeps the signal mask and dispositions that we were given. */
    int gate[2], report[2];
    pid_t pid = pipe2(gate, O_CLOEXEC) == 0 && pipe2(report, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0) {
        close(gate[1]);
        sigprocmask(SIG_SETMASK, &original, NULL);
        if (jit)
            offer_jit_libraries(jit);
        if (guests && setenv(GUESTS_VARIABLE, options->guest, 1) == 0)
            prepend("LD_PRELOAD", guests);
        run_command(options, preload, session, gate[0], report[1]);
    }
    free(preload);
    free(jit);
    free(guests);
    if (pid < 0)
        return fail(error, "cannot start a process: %s.", strerror(errno));
    close(gate[0]);
    close(report[1]);
    *child =
        (struct child){.pid = pid, .gate = gate[1], .report = report[0], .has_descendants = true};

    signals.forward_to = pid;
    child_listen(options);
    return true;
}

void child_listen(const struct record_options *options)
{
    signals.takes_toggles = options->paused;
    signals.takes_snapshots = options->ring_bytes != 0;
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP};
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaction(handled[i], &action, NULL);
    sigset_t ours = handled_signals();
    sigprocmask(SIG_UNBLOCK, &ours, NULL);
}

void child_abandon(struct child *child)
{
    close(child->gate);
    close(child->report);
    waitpid(child->pid, NULL, 0);
}

bool child_release(struct child *child, const struct record_options *options, struct error *error)
{
    int failure;
    if (write(child->gate, "", 1) != 1 ||
        read(child->report, &failure, sizeof failure) != sizeof failure) {
        close(child->gate);
        close(child->report);
        return true;
    }
    child_abandon(child);
    const char *program = options->command[0];
    child->exit_status = failure == ENOENT ? 127 : 126;
    if (failure == ENOENT && !strchr(program, '/'))
        return fail(error, "%s: command not found. For a program in this folder, write ./%s.",
                    program, program);
    return fail(error, "cannot run %s: %s.", program, strerror(failure));
}

struct requests child_poll(struct child *child)
{
    if (signals.deaths && atomic_exchange(&signals.deaths, 0)) {
        int status;
        pid_t pid;
        while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
            if (child->session && !WIFSTOPPED(status))
                reaped_post(&child->session->reaped, (uint32_t)child->session->pid_namespace,
                            (uint32_t)pid,
                            WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status));
            if (WIFSIGNALED(status))
                child->killed[child->killed_count++ % COUNT_OF(child->killed)] =
                    (struct killed){pid, WTERMSIG(status)};
            if (pid != child->pid || child->has_exited || WIFSTOPPED(status)) /* by the sampler */
                continue;
            signals.forward_to = 0;
            child->has_exited = true;
            child->exit_status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
        }
        child->has_descendants = pid == 0;
    }
    return (struct requests){
        .toggles = signals.toggles ? atomic_exchange(&signals.toggles, 0) : 0,
        .snapshots = signals.snapshots ? atomic_exchange(&signals.snapshots, 0) : 0,
        .wants_end = signals.ends && atomic_exchange(&signals.ends, 0),
    };
}

int child_shell_status(const struct child *child)
{
    return child->exit_status < 0 ? 128 - child->exit_status : child->exit_status;
}
