/* Samples by ptrace. At each tick, each thread that is running is attached, stopped, copied and let
 * go. In between nothing is attached, so signals do not pass through us and a debugger can attach.
 *
 * Stops are found by asking, never by waiting: a thread may take any time to stop, and the
 * recorder's own waitpid() sees them too. That also reaps a thread that ends while attached. */
#include <errno.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sample/source/family.h"
#include "sample/source/tracee.h"

enum {
    PERIOD_NS = 600000, /* on average */
    REST = 3,           /* times as long as a tick's work took, at least */
    SPIN_NS = 30000,
    FIRST_NAP_NS = 20000,
    /* A process that is attached loses the rights of a setuid program that it runs, and cannot ask
     * a debugger to trace it. Both come early, so it is left alone for this much CPU time. */
    YOUTH_NS = 2000000,
    MISSES_WORTH_A_NOTE = 100,
    PAGE_BYTES = 4096,
};

struct stop {
    struct tracee tracee;
    struct family_thread *thread;
    bool is_sampled;
    uint64_t asked_ns;
};

struct stopper {
    struct family family;
    ARRAY(struct stop) stops; /* those attached */
    uint64_t tick_ns, interval_ns, nap_ns, next_ns;
    uint64_t tries, misses;
    unsigned seed;
};

static struct thread_state *copy_state(const struct tracee *tracee)
{
    struct thread_state *state = memory_resize(NULL, 1, sizeof *state + SOURCE_STACK_BYTES);
    if (!tracee_registers(tracee, &state->registers)) {
        free(state);
        return NULL;
    }
    /* The copy ends at the first piece that is not all there. */
    struct iovec ours = {state->stack, SOURCE_STACK_BYTES}, pages[SOURCE_STACK_BYTES / PAGE_BYTES];
    uint64_t at = state->registers.values[machine.stack_pointer];
    for (size_t i = 0; i < COUNT_OF(pages); at += pages[i++].iov_len)
        pages[i] = (struct iovec){(void *)at, PAGE_BYTES - at % PAGE_BYTES};
    ssize_t got = process_vm_readv((pid_t)tracee->tid, &ours, 1, pages, COUNT_OF(pages), 0);
    state->size = (size_t)MAX(got, 0);
    return state;
}

/* The CPU time since the thread's last sample. A first sample also stands for the short threads
 * that fell between ticks. */
static uint64_t weigh(const struct stopper *stopper, struct family_thread *thread)
{
    uint64_t cpu, waited, last = thread->sampled_cpu_ns;
    if (!family_times(thread, &cpu, &waited) || cpu <= last)
        return last ? 0 : stopper->interval_ns;
    thread->sampled_cpu_ns = cpu;
    double share = (double)cpu / (double)(cpu + waited);
    return last ? cpu - last : MAX(cpu, (uint64_t)(share * (double)stopper->interval_ns));
}

/* The thread was in a system call, so its time is dropped. But one that was waiting for a processor
 * is far more often there, as that is where the kernel takes it off. Then only what the kernel
 * counts as its own is dropped, and the rest goes to the next sample. */
static void drop_system_time(struct family_thread *thread, bool was_on_processor)
{
    uint64_t cpu, waited;
    if (!family_times(thread, &cpu, &waited) || cpu <= thread->sampled_cpu_ns)
        return;
    uint64_t ns = cpu - thread->sampled_cpu_ns;
    if (!was_on_processor)
        ns = MIN(ns, MAX(thread->system_ns, thread->dropped_ns) - thread->dropped_ns);
    thread->sampled_cpu_ns += ns;
    thread->dropped_ns += ns;
}

/* True once it is no longer attached. */
static bool attend(struct stopper *stopper, struct stop *stop)
{
    struct tracee *tracee = &stop->tracee;
    siginfo_t cause;
    if (ptrace(PTRACE_GETSIGINFO, tracee->tid, NULL, &cause) != 0)
        return false;
    bool is_first = !stop->is_sampled;
    stop->is_sampled = true;
    struct report report = {REPORT_SAMPLED, tracee->pid, tracee->tid, .ns = source_now_ns(),
                            .state = is_first ? copy_state(tracee) : NULL};
    bool is_done = tracee_resume(tracee, &cause);
    if (is_first && !report.state)
        drop_system_time(stop->thread, report.ns - stop->asked_ns < SPIN_NS);
    if (!report.state)
        return is_done;
    uint64_t weight = weigh(stopper, stop->thread);
    report.weight_ns = (uint32_t)MIN(weight, UINT32_MAX);
    if (weight) {
        family_update_mappings(&stopper->family, stop->thread);
        report.state = memory_resize(report.state, 1, sizeof *report.state + report.state->size);
        source_post(stopper->family.source, &report);
    } else {
        free(report.state);
    }
    return is_done;
}

static bool is_ours(const struct tracee *tracee)
{
    return family_status(tracee->pid, tracee->tid, "TracerPid", 10) == (uint64_t)gettid();
}

static bool is_listed(const struct stopper *stopper, uint32_t tid)
{
    for (size_t i = 0; i < stopper->stops.count; i++)
        if (stopper->stops.items[i].tracee.tid == tid)
            return true;
    return false;
}

/* A thread that calls exec takes its process's id, and ends the thread that had it. */
static bool is_lost(const struct stopper *stopper, struct tracee *tracee)
{
    if (is_ours(tracee))
        return false;
    if (is_listed(stopper, tracee->pid))
        return true;
    tracee->tid = tracee->pid;
    return !is_ours(tracee);
}

/* After such an exec, the kernel refuses every request until the stop has been waited for. This
 * also sees that no thread stays stopped because we lost track of it. */
static void acknowledge_stops(const struct stopper *stopper)
{
    siginfo_t stop = {0};
    while (waitid(P_ALL, 0, &stop, WSTOPPED | WNOHANG | __WALL | __WNOTHREAD) == 0 && stop.si_pid) {
        struct tracee stray = {(uint32_t)stop.si_pid, (uint32_t)stop.si_pid, .must_leave = true};
        if (!is_listed(stopper, stray.tid) &&
            ptrace(PTRACE_GETSIGINFO, stray.tid, NULL, &stop) == 0)
            tracee_resume(&stray, &stop);
        free(stray.transfer);
    }
}

static void attend_all(struct stopper *stopper, bool checks_for_loss)
{
    for (size_t i = stopper->stops.count; i--;) {
        struct stop *stop = &stopper->stops.items[i];
        if (attend(stopper, stop) || (checks_for_loss && is_lost(stopper, &stop->tracee))) {
            stop->thread->is_attached = false;
            free(stop->tracee.transfer);
            *stop = stopper->stops.items[--stopper->stops.count];
        }
    }
}

static bool is_young(struct family_thread *thread)
{
    uint64_t cpu, waited;
    if (thread->tid != thread->pid || thread->sampled_cpu_ns >= YOUTH_NS)
        return false;
    family_times(thread, &cpu, &waited);
    thread->sampled_cpu_ns = MIN(cpu, YOUTH_NS);
    return cpu < YOUTH_NS;
}

static bool interrupt(struct stopper *stopper, struct family_thread *thread)
{
    if (ptrace(PTRACE_SEIZE, thread->tid, NULL, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC) != 0)
        return false; /* it has ended, or a debugger has it */
    ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL);
    thread->is_attached = true;
    size_t others = stopper->stops.count;
    *ARRAY_ADD(stopper->stops) =
        (struct stop){{.pid = thread->pid, .tid = thread->tid}, thread, false, source_now_ns()};
    for (uint64_t end = source_now_ns() + SPIN_NS;
         stopper->stops.count > others && source_now_ns() < end;)
        attend_all(stopper, false);
    return true;
}

static void try_to_sample(struct stopper *stopper, struct family_thread *thread)
{
    stopper->tries++;
    if (!is_young(thread) && interrupt(stopper, thread))
        return;
    stopper->misses++;
    if (stopper->misses > MISSES_WORTH_A_NOTE && stopper->misses > stopper->tries / 10)
        source_note(stopper->family.source,
                    "Much of the time was not sampled: perf_event_open is refused here, and ptrace "
                    "leaves out each process's first 2 ms, and threads that it may not attach to. "
                    "Set kernel.perf_event_paranoid to 2, and give a container --cap-add PERFMON.");
}

static uint64_t own_cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void tick(struct stopper *stopper, uint64_t now)
{
    uint64_t began = own_cpu_ns();
    stopper->interval_ns = now - stopper->tick_ns;
    stopper->tick_ns = now;
    acknowledge_stops(stopper);
    attend_all(stopper, true);
    family_update(&stopper->family);
    /* The newest first, since they are the likeliest to end soon. */
    for (size_t i = stopper->family.threads.count; i--;) {
        struct family_thread *thread = stopper->family.threads.items[i];
        if (thread->is_running && !thread->is_attached)
            try_to_sample(stopper, thread);
    }
    /* Uneven, so as not to keep step with the program. */
    uint64_t period = PERIOD_NS / 2 + (unsigned)rand_r(&stopper->seed) % PERIOD_NS;
    uint64_t work = own_cpu_ns() - began;
    stopper->next_ns = now + MAX(period, (REST + 1) * work);
    stopper->nap_ns = FIRST_NAP_NS;
}

static void nap(uint64_t ns)
{
    nanosleep(&(struct timespec){0, (long)MIN(ns, 2 * PERIOD_NS)}, NULL);
}

static void stopper_collect(void *self)
{
    struct stopper *stopper = self;
    if (!stopper->next_ns)
        prctl(PR_SET_TIMERSLACK, 1);
    uint64_t now = source_now_ns();
    if (now >= stopper->next_ns) {
        tick(stopper, now);
    } else if (stopper->stops.count) {
        nap(MIN(stopper->nap_ns, stopper->next_ns - now));
        stopper->nap_ns += stopper->nap_ns / 2 * (stopper->nap_ns < PERIOD_NS);
        attend_all(stopper, false);
    } else {
        nap(stopper->next_ns - now);
    }
}

static bool has_transfers(const struct stopper *stopper)
{
    for (size_t i = 0; i < stopper->stops.count; i++)
        if (stopper->stops.items[i].tracee.transfer)
            return true;
    return false;
}

/* The kernel lets go of those that are slow to stop, as our thread ends. */
static void stopper_close(void *self)
{
    enum { TRIES = 30, TRIES_FOR_TRANSFERS = 3000 };
    struct stopper *stopper = self;
    for (int i = 0;
         stopper->stops.count && i < (has_transfers(stopper) ? TRIES_FOR_TRANSFERS : TRIES); i++) {
        for (size_t at = 0; at < stopper->stops.count; at++) {
            stopper->stops.items[at].tracee.must_leave = true;
            ptrace(PTRACE_INTERRUPT, stopper->stops.items[at].tracee.tid, NULL, NULL);
        }
        nap(PERIOD_NS);
        attend_all(stopper, true);
    }
    for (size_t i = 0; i < stopper->stops.count; i++)
        free(stopper->stops.items[i].tracee.transfer);
    family_free(&stopper->family);
    free(stopper->stops.items);
    free(stopper);
}

/* The command is waiting to be told to run, so it can be tried. */
static bool may_stop(pid_t pid)
{
    if (ptrace(PTRACE_SEIZE, pid, NULL, NULL) != 0 ||
        ptrace(PTRACE_INTERRUPT, pid, NULL, NULL) != 0)
        return false;
    siginfo_t stop;
    struct tracee tracee = {.pid = (uint32_t)pid, .tid = (uint32_t)pid};
    return waitid(P_PID, (id_t)pid, &stop, WSTOPPED | WEXITED | WNOWAIT) == 0 &&
           ptrace(PTRACE_GETSIGINFO, pid, NULL, &stop) == 0 && tracee_resume(&tracee, &stop);
}

static void *stopper_open(struct source *source, pid_t pid)
{
    if (!tracee_is_supported || !family_is_possible()) {
        errno = ENOTSUP;
        return NULL;
    }
    if (pid && !may_stop(pid))
        return NULL;
    struct stopper *stopper = memory_new(1, sizeof *stopper);
    stopper->family.source = source;
    stopper->family.adds_running = !pid;
    stopper->family.looked_ns = stopper->tick_ns = source_now_ns();
    return stopper;
}

static void stopper_add(void *self, pid_t pid)
{
    family_add(&((struct stopper *)self)->family, (uint32_t)pid);
}

const struct source_kind source_ptrace = {stopper_open, stopper_collect, stopper_close,
                                          stopper_add};
