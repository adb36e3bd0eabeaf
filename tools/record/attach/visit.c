#include "record/attach/visit.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/attach/borrow.h"
#include "record/attach/courier.h"
#include "record/attach/remote.h"
#include "record/attach/rights.h"
#include "record/attach/tasks.h"
#include "record/clocks.h"
#include "runtime/attach_layout.h"

static uint64_t deadline_of(const struct visit *visit)
{
    return clocks_ns(CLOCK_MONOTONIC) + visit->patience_ns;
}

static bool is_gone(struct visit *visit)
{
    *visit->error.message = 0;
    return false;
}

static bool fail_to_deliver(struct visit *visit, int failure)
{
    struct error *error = &visit->error;
    switch (failure) {
    case ESRCH:
        return is_gone(visit);
    case EAGAIN:
        if (!rights_check(visit->pid, error))
            return false;
        visit->failure = VISIT_TOO_SOON;
        return fail(error, "every thread of it stayed inside the loader, the allocator or the C "
                           "library, or in the kernel, where it cannot safely be called on. Try "
                           "again when it is doing something else.");
    case ETIMEDOUT:
        return fail(error, "its loader or its allocator has been locked for 30 seconds. Try again "
                           "once it has finished loading.");
    case ENOSYS:
        return fail(error, "that needs Linux 5.6 or later. Run it under `ftrace record` instead.");
    case EMFILE:
        return fail(error, "it has no descriptors to spare. Raise its limit:\n"
                           "  prlimit --pid PID --nofile=N");
    default:
        return fail(error,
                    "no descriptor could be passed to it: %s. In a container, ftrace needs "
                    "`--cap-add SYS_PTRACE`, or seccomp forbids pidfd_getfd.",
                    strerror(failure));
    }
}

static bool can_load(struct visit *visit)
{
    const struct program *program = &visit->program;
    if (program->has_runtime)
        return fail(&visit->error, "it has the runtime of ftrace 0.1, which cannot be attached to. "
                                   "Link it again, or run it under `ftrace record`.");
    if (program->dlopen && program->dlerror && program->has_loader)
        return true;
    visit->failure = VISIT_LACKS_LOADER;
    return fail(&visit->error,
                "it cannot load the runtime: it is static, or has no dlopen() of glibc's. Link it "
                "with $(ftrace flags --libs), and --static if it is, and do not strip it.");
}

static bool open_program(struct visit *visit)
{
    program_close(&visit->program);
    struct program *program = &visit->program;
    if (!program_open(program, visit->pid, tasks_any_alive(visit->pid)))
        return is_gone(visit);
    if (!program->serve && !can_load(visit))
        return false;
    return program_add_code(program) ||
           fail(&visit->error, "there is nowhere in its code that ftrace may write 400 bytes. Run "
                               "it under `ftrace record` instead.");
}

struct loading {
    const struct program *program;
    const char *path; /* NULL for that of the descriptor */
};

static void write_loading(struct script *script, const struct parcel *parcel, const void *context)
{
    const struct loading *loading = context;
    uint64_t path =
        loading->path ? script_add(script, loading->path, strlen(loading->path) + 1) : parcel->path;
    /* Global, so that modules that are loaded later find it. */
    script_call(script, (struct script_call){script_value(script, loading->program->dlopen),
                                             {script_value(script, path),
                                              script_value(script, RTLD_NOW | RTLD_GLOBAL)},
                                             .result = parcel->results[0]});
    script_call(script, (struct script_call){script_value(script, loading->program->dlerror),
                                             .result = parcel->results[1]});
}

static bool sees_our_file(uint32_t tid, const char *path)
{
    char *inside = memory_format("/proc/%u/root%s", tid, path);
    struct stat theirs, ours;
    bool is_same = stat(inside, &theirs) == 0 && stat(path, &ours) == 0 &&
                   theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;
    free(inside);
    return is_same;
}

/* With the file itself, a container's root could open it again, for writing. */
static int sealed_copy(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    int copy = file < 0 ? -1 : memfd_create("libftrace.so", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    ssize_t sent = -1;
    while (copy >= 0 && (sent = sendfile(copy, file, NULL, INT_MAX)) > 0)
        continue;
    if (copy >= 0 &&
        (sent < 0 || fcntl(copy, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW) != 0)) {
        close(copy);
        copy = -1;
    }
    if (file >= 0)
        close(file);
    return copy;
}

static bool load_from(struct visit *visit, const char *path, int descriptor)
{
    struct loading loading = {&visit->program, path};
    struct delivery delivery = {true, deadline_of(visit), descriptor, write_loading,
                                .context = &loading};
    int failure = courier_deliver(&visit->program, &delivery);
    if (failure)
        return fail_to_deliver(visit, failure);
    if (delivery.results[0])
        return true;
    char why[256] = "";
    remote_read_some(tasks_any_alive(visit->pid), delivery.results[1], why, sizeof why - 1);
    return fail(&visit->error,
                "it could not load the runtime: %s. It needs a glibc as new as ftrace's, and "
                "either /proc mounted or %s within its reach.",
                why, visit->runtime);
}

/* Debuggers and core files do better with the real path. */
static bool load(struct visit *visit)
{
    enum { LONGEST_PATH = 400 };
    char *path = realpath(visit->runtime, NULL);
    bool tries_path =
        path && strlen(path) < LONGEST_PATH && sees_our_file(tasks_any_alive(visit->pid), path);
    bool is_loaded = tries_path && load_from(visit, path, -1);
    free(path);
    if (is_loaded || visit->failure == VISIT_TOO_SOON)
        return is_loaded;
    int copy = sealed_copy(visit->runtime);
    if (copy < 0)
        return fail(&visit->error, "the runtime, %s, cannot be read: %s. Reinstall ftrace.",
                    visit->runtime, strerror(errno));
    is_loaded = load_from(visit, NULL, copy);
    close(copy);
    return is_loaded;
}

struct request {
    const struct visit *visit;
    enum attach_request what;
    enum attach_flag flags;
};

static void add_request(struct script *script, const struct request *request, cell descriptor,
                        cell result)
{
    script_call(script, (struct script_call){script_value(script, request->visit->program.serve),
                                             {script_value(script, request->what),
                                              script_value(script, request->visit->shared->nonce),
                                              descriptor, script_value(script, request->flags)},
                                             .result = result});
}

static void write_request(struct script *script, const struct parcel *parcel, const void *request)
{
    add_request(script, request, parcel->descriptor, parcel->results[0]);
}

static bool ask(struct visit *visit, enum attach_request what, enum attach_flag flags)
{
    struct request request = {visit, what, flags};
    struct delivery delivery = {false, deadline_of(visit),
                                what == ATTACH_JOIN ? visit->shared->descriptor : -1, write_request,
                                .context = &request};
    int failure;
    while (!(failure = courier_deliver(&visit->program, &delivery)) &&
           delivery.results[0] == ATTACH_BUSY && clocks_ns(CLOCK_MONOTONIC) < delivery.deadline_ns)
        usleep(1000);
    if (failure || delivery.results[0] == ATTACH_BUSY)
        return fail_to_deliver(visit, failure ? failure : EAGAIN);
    switch (delivery.results[0]) {
    case ATTACH_DONE_AT_ITS_START:
        return visit->was_awaited = true;
    case ATTACH_DONE:
        return true;
    case ATTACH_TAKEN:
        return fail(&visit->error, "it is being recorded already, by another ftrace or through "
                                   "FTRACE_OUTPUT. End that recording first.");
    case ATTACH_TOO_NEW:
        return fail(&visit->error, "it has the runtime of a newer ftrace. Upgrade ftrace.");
    default:
        return fail(&visit->error, "it could not map the memory for its events. Raise its limit on "
                                   "address space:\n  prlimit --pid PID --as=unlimited");
    }
}

bool visit_offer(struct visit *visit)
{
    if (!errand_is_supported) {
        visit->failure = VISIT_LACKS_LOADER;
        return fail(&visit->error, "the runtime cannot be loaded into a running program on this "
                                   "processor. For exact calls, run it under `ftrace record`.");
    }
    if (!rights_check(visit->pid, &visit->error) ||
        !rights_check_sandbox(visit->pid, &visit->error) || !open_program(visit))
        return false;
    bool had_runtime = visit->program.serve;
    if (!had_runtime && !(load(visit) && open_program(visit)))
        return false;
    if (!visit->program.serve)
        return fail(&visit->error, "the runtime that it loaded cannot be read. Reinstall ftrace.");
    if (!ask(visit, ATTACH_OFFER, 0))
        return false;
    visit->threads_moved_on = had_runtime && tasks_await_progress(visit->pid);
    return true;
}

bool visit_join(struct visit *visit)
{
    return ask(visit, ATTACH_JOIN, visit->threads_moved_on ? ATTACH_THREADS_MOVED_ON : 0);
}

bool visit_start(struct visit *visit)
{
    return ask(visit, ATTACH_START, 0);
}

static void write_leaving(struct script *script, void *request)
{
    script_take_stack(script);
    add_request(script, request, 0, 0);
    script_return_stack(script);
}

/* This needs no descriptor, which a process in trouble may not have. */
bool visit_leave(struct visit *visit)
{
    enum { PATIENT_TRIES = 64 };
    if (!open_program(visit))
        return !*visit->error.message;
    struct request request = {visit, ATTACH_LEAVE, 0};
    struct loan loan = {false, deadline_of(visit), write_leaving, .context = &request};
    for (int tries = 0; procfs_may_hold(visit->pid, visit->shared->id); tries++) {
        request.flags = tries < PATIENT_TRIES ? 0 : ATTACH_WITHOUT_WAITING;
        if (!visit->program.serve || clocks_ns(CLOCK_MONOTONIC) > loan.deadline_ns ||
            !borrow_thread(&visit->program, &loan))
            return !procfs_may_hold(visit->pid, visit->shared->id) ||
                   fail_to_deliver(visit, EAGAIN);
        stop_detach(&loan.stop);
        while (!borrow_is_over(&loan) && clocks_ns(CLOCK_MONOTONIC) < loan.deadline_ns)
            usleep(200);
    }
    return true;
}

void visit_free(struct visit *visit)
{
    program_close(&visit->program);
}
