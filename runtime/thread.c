#include "thread.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "arch.h"
#include "invariant.h"
#include "loss.h"
#include "os.h"

struct process *_Atomic this_process;
struct thread thread_unborn, thread_busy;

bool threads_init(void)
{
    struct process *process = os_allocate_wiped_on_fork(sizeof *process);
    if (!process)
        return false;
    process->pid = os_process_id();
    if (atomic_compare_exchange_strong(&this_process, &(struct process *){NULL}, process))
        return true;
    os_free(process, sizeof *process);
    return false;
}

void thread_disarm(struct thread *thread)
{
    thread->fast_gap = 0;
    atomic_thread_fence(memory_order_seq_cst);
    thread->tape_clock = 0;
}

void process_lock(void)
{
    INVARIANT(os_self() == &thread_busy);
    for (unsigned tries = 0; atomic_exchange(&this_process->lock, 1); tries++)
        os_pause(tries);
}

void process_unlock(void)
{
    atomic_store(&this_process->lock, 0);
}

/* No callback comes after a thread's very last event, so a struct is free only once the system says
 * that its thread is gone. Looking at a few for each new thread keeps them in step with the live.
 */
static struct thread *reuse_struct(void)
{
    for (int looks = 0; looks < 3 && this_process->threads; looks++) {
        struct thread *thread =
            this_process->next_to_check ? this_process->next_to_check : this_process->threads;
        this_process->next_to_check = thread->next;
        if (os_thread_is_gone(this_process->pid, thread->tid)) {
            struct thread *next = thread->next;
            struct tally *program_tally = thread->program_tally;
            void *window = thread->window;
            memset(thread, 0, sizeof *thread);
            thread->next = next;
            thread->program_tally = program_tally;
            thread->window = window;
            return thread;
        }
    }
    return NULL;
}

/* `thread` is the stand-in, or a struct that a fork has zeroed. */
static struct thread *adopt(struct thread *thread)
{
    process_lock();
    uint32_t pid = os_process_id();
    if (!this_process->pid)
        this_process->pid = pid;
    struct thread *reused = thread == &thread_unborn ? reuse_struct() : NULL;
    if (reused)
        thread = reused;
    else if (thread == &thread_unborn)
        thread = os_allocate_wiped_on_fork(sizeof *thread);
    if (thread) {
        /* A vfork child borrows its parent's thread, which may live as long as the process. */
        thread->tid = pid == this_process->pid ? os_thread_id() : this_process->pid;
        if (!reused) {
            thread->next = this_process->threads;
            this_process->threads = thread;
        }
    }
    process_unlock();
    return thread;
}

struct request {
    void (*action)(struct thread *thread, void *argument);
    void *argument;
};

static void run_request(void *argument)
{
    const struct request *request = argument;
    struct os_interruptions saved;
    os_block_interruptions(&saved);
    int saved_errno = errno;
    struct thread *thread = os_self();
    os_set_self(&thread_busy);
    if (!thread->tid)
        thread = adopt(thread);
    if (thread) {
        thread->is_busy = true;
        request->action(thread, request->argument);
        atomic_store_explicit(&thread->is_busy, false, memory_order_release);
        os_set_self(thread);
    } else {
        loss_add(LOSS_MEMORY);
    }
    errno = saved_errno;
    os_restore_interruptions(&saved);
}

ARCH_LIGHT void thread_run(void (*action)(struct thread *thread, void *argument), void *argument)
{
    if (this_process && os_self() != &thread_busy)
        arch_call_saving_state(run_request, &(struct request){action, argument});
}

void threads_forget_parent(void)
{
    struct thread *thread = os_self();
    if (thread->tid)
        memset(thread, 0, sizeof *thread);
    *this_process = (struct process){.pid = os_process_id()};
}
