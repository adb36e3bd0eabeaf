#include "runtime.h"

#include "budget.h"
#include "event.h"
#include "follow.h"
#include "libcalls.h"
#include "log.h"
#include "loss.h"
#include "module.h"
#include "tape.h"
#include "tape_head.h"
#include "wake.h"

static void say_farewell(struct thread *thread, void *argument)
{
    enum note note = *(const enum note *)argument;
    thread->stream.has_ended = note == NOTE_THREAD_EXIT;
    if (thread->stream.has_ended && !follow_is_due(thread) && thread->policy == POLICY_TIME &&
        thread->recording->budget)
        budget_review(thread);
    follow_plan(thread);
    if (!thread->stream.is_open)
        return;
    log_farewell(thread, note);
    if (note == NOTE_THREAD_EXIT && thread->recording->sink->thread_exits)
        thread->recording->sink->thread_exits(thread);
}

void runtime_thread_exits(void)
{
    if (os_self()->stream.is_open)
        thread_run(say_farewell, &(enum note){NOTE_THREAD_EXIT});
}

void runtime_process_exits(void)
{
    if (os_self()->stream.is_open)
        thread_run(say_farewell, &(enum note){NOTE_ALIVE});
}

static void before_fork(void)
{
    struct thread *thread = event_logger();
    if (thread) {
        fork_key = (uint64_t)this_process->pid << 24 | low_bits(++this_process->forks, 24);
        event_note(thread, NOTE_FORK, fork_key);
        tape_before_fork(thread);
    }
    /* No handler may run in the child while that has its parent's counters. */
    if (wishes.in_line)
        os_hold_signals();
}

static void after_fork_in_parent(void)
{
    fork_key = 0;
    os_release_signals();
}

/* Nearly always, the child has nothing to do until its first event. */
static void after_fork_in_child(void)
{
    threads_forget_parent();
    tape_head_unload();
    if (wishes.in_line || control_is_torn() || control_has_mail(plan_in_force->recording) ||
        plan_in_force->in_line)
        thread_run(control_lock_and_apply, NULL);
    os_release_signals();
}

void runtime_init(void)
{
    static const struct os_callbacks callbacks = {runtime_thread_exits, before_fork,
                                                  after_fork_in_parent, after_fork_in_child};
    if (this_process)
        return;
    arch_init();
    if (threads_init())
        os_init(&callbacks);
}

static void register_module(struct thread *thread, void *argument)
{
    const struct ftrace_module *abi = argument;
    struct module_place place;
    /* Before our lock is taken: this takes the loader's, under which traced code may run. */
    bool is_found = abi->abi_version <= FTRACE_ABI_VERSION && os_find_module(abi, &place);
    process_lock();
    if (is_found)
        module_add(abi, &place);
    else
        loss_add(LOSS_NEWER_ABI);
    control_seek(thread);
    control_apply(thread);
    process_unlock();
    libcalls_link(thread);
}

static bool is_registered(const struct ftrace_module *abi)
{
    return abi->abi_version <= FTRACE_ABI_VERSION &&
           ((const struct ftrace_module_state *)follow(&abi->state))->runtime;
}

OS_EXPORT void __ftrace_register(const struct ftrace_module *module)
{
    runtime_init();
    if (!is_registered(module))
        thread_run(register_module, (void *)module);
}

static void unregister_module(struct thread *thread, void *argument)
{
    (void)thread;
    process_lock();
    for (struct module *module = modules; module; module = module->next)
        if (module->abi == argument)
            module_remove(module);
    for (struct module *module = modules; module; module = module->next)
        if (module->abi && module->importer && !module->importer->abi)
            module_remove(module);
    wake_update(plan_in_force);
    process_unlock();
}

OS_EXPORT void __ftrace_unregister(const struct ftrace_module *module)
{
    if (is_registered(module))
        thread_run(unregister_module, (void *)module);
}

static void attach(struct thread *thread, void *argument)
{
    bool *is_wanted = argument;
    process_lock();
    control_attach(thread, NULL); /* first, since the next may want the same file */
    if (*is_wanted)
        control_attach(thread, control_open_named());
    *is_wanted = plan_in_force->recording != NULL;
    process_unlock();
    if (*is_wanted)
        libcalls_link(thread);
}

OS_EXPORT bool __ftrace_attach(void)
{
    bool is_attached = true;
    runtime_init();
    thread_run(attach, &is_attached);
    return is_attached && this_process;
}

OS_EXPORT void __ftrace_detach(void)
{
    thread_run(attach, &(bool){false});
}
