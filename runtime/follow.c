#include "follow.h"

#include "announce.h"
#include "callers.h"
#include "counters.h"
#include "log.h"
#include "stacks.h"

_Thread_local const void *guest_fiber OS_STATIC_TLS;
_Thread_local uint64_t fork_key OS_STATIC_TLS;

static void start_logging(struct thread *thread)
{
    bool inherits = fork_key && fork_key >> 24 != this_process->pid;
    if (thread->recording->log_open_frames && !inherits)
        thread->recording->log_open_frames(thread);
    else
        log_pause(thread);
    stacks_begin(thread, inherits);
    if (inherits) {
        log_note(thread, NOTE_INHERIT, fork_key);
        fork_key = 0;
    }
    if (guest_fiber)
        log_note(thread, NOTE_GUEST_FIBER, (uintptr_t)guest_fiber);
    log_resume(thread);
}

static void take_up(struct thread *thread, const struct plan *plan)
{
    struct stream *stream = &thread->stream;
    announce_leave_others(thread, plan->recording);
    if (plan->recording && stream->cut_tick) {
        log_cut(thread, stream->cut_tick, plan->recording->stops);
        stream->cut_tick = 0;
        thread->policy = POLICY_OFF;
    }
    bool had_failed = stream->has_failed;
    enum policy policy = plan->recording && plan->policy != POLICY_OFF && announce(thread, plan)
                             ? plan->policy
                             : POLICY_OFF;
    uint64_t note = (uint64_t)(policy == POLICY_OFF ? 0 : plan->revision) << 2 | policy;
    if (stream->is_open && note != stream->plan_noted)
        log_plan(thread, note);
    if (policy == POLICY_TIME && thread->policy != POLICY_TIME)
        start_logging(thread);
    thread->policy = policy = stream->has_failed ? POLICY_OFF : policy;

    bool counts = policy == POLICY_COUNT || (policy == POLICY_TIME && plan->recording->budget);
    thread->tallies[FOR_RECORDING] = counts ? &stream->tally : NULL;
    thread->tallies[FOR_PROGRAM] = plan->counts_for_program ? counters_for_program(thread) : NULL;
    if (plan->follows_callers && thread->tallies[FOR_PROGRAM])
        callers_prepare(thread);
    /* Hooks do one thing. A thread that must both log and count a call does it in event.c. */
    thread->fast_gap =
        policy == POLICY_TIME && !plan->counts_for_program ? plan->recording->gap : 0;
    thread->generation = stream->has_failed == had_failed ? plan->generation : 0;
}

void follow_plan_locked(struct thread *thread)
{
    struct recording *recording = plan_in_force->recording;
    if (recording && thread->recording == recording && thread->stream.has_failed &&
        recording->sink->is_closed(recording))
        control_attach(thread, NULL);
    /* A new thread may be a forked child's, which has to finish whatever the fork cut short. */
    if (!thread->generation)
        control_apply(thread);
    /* The recorder disarms threads after it toggles, so mail is looked for after each arming. */
    do {
        if (control_has_mail(plan_in_force->recording))
            control_apply(thread);
        if (thread->generation != plan_in_force->generation)
            take_up(thread, plan_in_force);
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    } while (control_has_mail(plan_in_force->recording));
}

void follow_plan(struct thread *thread)
{
    process_lock();
    follow_plan_locked(thread);
    process_unlock();
}
