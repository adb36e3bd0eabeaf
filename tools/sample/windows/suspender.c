/* Samples by suspending each busy thread for a moment, which needs no privilege.
 *
 * A thread's clock of user time moves only 64 times a second. So samples wait until it has, and
 * then share what it gained. Time that no sample stands for goes to the next that are taken. */
#include <string.h>

#include "sample/windows/encoding.h"
#include "sample/windows/job.h"

#include <winternl.h>

enum {
    MILLISECOND = 1000000,
    REST = 3, /* times as long as a round took */
    UPDATE_EVERY_NS = 10 * MILLISECOND,
    BUSY_FOR_NS = 200 * MILLISECOND, /* after its clock last moved */
    WAITS_NS = 35 * MILLISECOND,     /* less than the sampler holds reports for */
    MOST_OWED_NS = 100 * MILLISECOND,
};

struct suspender {
    struct job job;
    uint64_t next_ns;
};

static uint64_t user_ns_of(const struct job_thread *thread)
{
    FILETIME created, exited, kernel, user;
    if (!GetThreadTimes(thread->handle, &created, &exited, &kernel, &user))
        return thread->user_ns;
    return ((uint64_t)user.dwHighDateTime << 32 | user.dwLowDateTime) * 100;
}

static void drop_stale(struct job_thread *thread, uint64_t now)
{
    struct report *samples = thread->unweighed.items;
    size_t stale = 0;
    while (stale < thread->unweighed.count && now - samples[stale].ns > WAITS_NS)
        report_free(&samples[stale++]);
    if (stale)
        memmove(samples, samples + stale, (thread->unweighed.count -= stale) * sizeof *samples);
}

static void weigh(struct job *job, struct job_thread *thread, uint64_t now)
{
    uint64_t user_ns = user_ns_of(thread), gained = user_ns - MIN(thread->user_ns, user_ns);
    if (gained || !thread->moved_ns)
        thread->moved_ns = now;
    thread->user_ns += gained;
    thread->owed_ns = MIN(thread->owed_ns, MOST_OWED_NS) + gained;
    if (thread->unweighed.count > 1 || !thread->owed_ns)
        drop_stale(thread, now);
    size_t count = thread->unweighed.count;
    if (!count || !thread->owed_ns)
        return;
    for (size_t i = 0; i < count; i++) {
        thread->unweighed.items[i].weight_ns = (uint32_t)MIN(thread->owed_ns / count, UINT32_MAX);
        source_post(job->source, &thread->unweighed.items[i]);
    }
    thread->unweighed.count = thread->owed_ns = 0;
}

static bool read_memory(const struct job_thread *thread, uint64_t address, void *to, size_t size)
{
    return ReadProcessMemory(thread->process->handle, (void *)address, to, size, NULL);
}

/* A fiber has other bounds than its thread. */
static void find_stack(struct job_thread *thread, uint64_t pointer)
{
    if (pointer >= thread->stack_limit && pointer < thread->stack_base)
        return;
    struct {
        NTSTATUS status;
        uint64_t block, rest[4];
    } basics;
    NT_TIB block = {0};
    if (NtQueryInformationThread(thread->handle, ThreadBasicInformation, &basics, sizeof basics,
                                 NULL) >= 0)
        read_memory(thread, basics.block, &block, sizeof block);
    thread->stack_limit = (uintptr_t)block.StackLimit;
    thread->stack_base = (uintptr_t)block.StackBase;
}

static struct thread_state *copy_state(struct job_thread *thread, const CONTEXT *context)
{
    enum { PAGE = 4096 };
    uint64_t pointer = context->Rsp;
    find_stack(thread, pointer);
    size_t size = SOURCE_STACK_BYTES;
    if (pointer >= thread->stack_limit && pointer < thread->stack_base)
        size = MIN(size, thread->stack_base - pointer);
    struct thread_state *state = memory_new(1, sizeof *state + size);
    state->registers.pc = state->registers.values[ENCODED_RIP] = context->Rip;
    memcpy(state->registers.values, (const char *)context + offsetof(CONTEXT, Rax),
           ENCODED_RIP * sizeof context->Rax);
    /* A stack that the program made for itself may end at any page. */
    while (size && !read_memory(thread, pointer, state->stack, size))
        size -= MIN(size, (pointer + size - 1) % PAGE + 1);
    state->size = size;
    return state;
}

/* The stub of a system call returns next. On Wine, it has called instead. */
static bool is_in_system(struct job_thread *thread, const CONTEXT *context)
{
    if (context->Rip == thread->waits_at)
        return true;
    if (!job_is_in_stubs(thread->process, context->Rip))
        return false;
    uint8_t code[8];
    if (!read_memory(thread, context->Rip - 7, code, sizeof code) ||
        (memcmp(code + 5, "\x0f\x05\xc3", 3) != 0 && memcmp(code + 5, "\xcd\x2e\xc3", 3) != 0 &&
         memcmp(code, "\xff\x14\x25\x00\x10\xfe\x7f\xc3", 8) != 0))
        return false;
    thread->waits_at = context->Rip;
    return true;
}

static void sample(struct job *job, struct job_thread *thread)
{
    // NOLINTNEXTLINE(misc-redundant-expression): each flag also names the processor
    CONTEXT context = {.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER};
    DWORD suspensions = SuspendThread(thread->handle);
    if (suspensions == (DWORD)-1)
        return;
    struct report report = {REPORT_SAMPLED, .pid = thread->process->pid, .tid = thread->tid};
    bool has_context = !suspensions && GetThreadContext(thread->handle, &context);
    report.ns = source_now_ns();
    if (has_context && !is_in_system(thread, &context))
        report.state = copy_state(thread, &context);
    ResumeThread(thread->handle);
    if (has_context)
        job_update_mappings(job, thread, context.Rip, report.ns);
    if (report.state)
        *ARRAY_ADD(thread->unweighed) = report;
}

/* Wine has no count of cycles. */
static bool may_be_running(struct job_thread *thread, uint64_t now)
{
    uint64_t last = thread->cycles;
    return QueryThreadCycleTime(thread->handle, &thread->cycles)
               ? thread->cycles != last
               : !thread->moved_ns || now - thread->moved_ns < BUSY_FOR_NS;
}

static void collect(void *self)
{
    struct suspender *suspender = self;
    struct job *job = &suspender->job;
    Sleep(1);
    uint64_t began = source_now_ns();
    if (began < suspender->next_ns)
        return;
    bool updates = began - job->looked_ns >= UPDATE_EVERY_NS || !job->threads.count;
    if (updates)
        job_update(job);
    for (size_t i = 0; i < job->threads.count; i++) {
        struct job_thread *thread = job->threads.items[i];
        bool is_busy = !thread->has_ended && may_be_running(thread, began);
        if (is_busy)
            sample(job, thread);
        if (is_busy || updates)
            weigh(job, thread, source_now_ns());
        if (thread->has_ended)
            drop_stale(thread, UINT64_MAX);
    }
    uint64_t ended = source_now_ns();
    suspender->next_ns = ended + MIN(REST * (ended - began), job->threads.count * MILLISECOND);
}

static void close_suspender(void *self)
{
    struct job *job = &((struct suspender *)self)->job;
    for (size_t i = 0; i < job->threads.count; i++)
        drop_stale(job->threads.items[i], UINT64_MAX);
    job_close(job);
    free(self);
}

void *source_choose(struct source *source, pid_t pid, const struct source_kind **kind,
                    struct error *error)
{
    static const struct source_kind suspension = {.collect = collect, .close = close_suspender};
    struct suspender *suspender = memory_new(1, sizeof *suspender);
    *kind = &suspension;
    if (job_open(&suspender->job, source, (uint32_t)pid))
        return suspender;
    fail(error,
         "cannot follow the program's threads: Windows error %lu. Use `ftrace record` "
         "without --sample or --budget.",
         GetLastError());
    close_suspender(suspender);
    return NULL;
}
