#include "runtime.h"

#include <string.h>

#include "catalog.h"
#include "counters.h"
#include "event.h"
#include "log.h"
#include "module.h"
#include "os.h"
#include "sites.h"
#include "tape.h"

struct runtime runtime = {.generation = 1};
volatile uint8_t guest_is_on;

/* Set around fork(), and so still set in the child until it claims its parent's stack. */
static _Thread_local uint64_t fork_key OS_STATIC_TLS;

void runtime_init(void)
{
    static bool is_initialised;
    if (is_initialised)
        return;
    is_initialised = true;
    arch_init();
    if (threads_init())
        os_init();
}

void runtime_lose(enum loss loss)
{
    runtime.losses |= loss;
    if (runtime.sink)
        runtime.sink->lose(runtime.losses);
}

enum stub runtime_trace_stub(void)
{
    static const enum stub stubs[] = {
        [EVENT_CLOCK_CYCLES] = STUB_CYCLES,
        [EVENT_CLOCK_MONOTONIC] = STUB_SLOW,
        [EVENT_CLOCK_SAMPLED] = STUB_SAMPLED,
    };
    return runtime.sink->counts_only ? STUB_COUNT : stubs[runtime.sink->clock];
}

void runtime_use_sink(const struct sink *sink)
{
    if (!sink)
        return;
    /* About 50 microseconds, and at most half of what an event's time can span. */
    runtime.gap = sink->clock == EVENT_CLOCK_MONOTONIC ? 1 << 16 : arch_gap_ticks();
    runtime.uses_tapes = ARCH_HAS_TAPE && sink->take_tape;
    __atomic_store_n(&runtime.sink, sink, __ATOMIC_RELEASE);
    arch_set_guest_hooks(runtime_trace_stub());
    sink->lose(runtime.losses);
}

void runtime_seek_sink(void)
{
    if (runtime.sink_was_sought)
        return;
    runtime.sink_was_sought = true;
    runtime_use_sink(os_join_recorder());
    const char *output = os_setting("FTRACE_OUTPUT"), *paused = os_setting("FTRACE_PAUSED");
    if (!runtime.sink && output)
        runtime_use_sink(file_sink_open(output, paused && strcmp(paused, "0") != 0));
}

/* Sends every thread's next event to the slow path, which will find the new generation. */
static void disarm_threads(bool has_stopped)
{
    uint64_t now = has_stopped ? log_clock() : 0;
    runtime.stops += has_stopped;
    if (!++runtime.generation)
        runtime.generation = 1;
    for (struct thread *thread = this_process->threads; thread; thread = thread->next) {
        thread_disarm(thread);
        counters_disarm(thread);
        if (has_stopped && thread->logs && !thread->cut_tick)
            thread->cut_tick = now;
    }
}

/* Sites cannot all change at once, and a frame must not have its entry logged and its exit missed.
 * So they go on before recording starts, and off after it stops. */
void runtime_apply(struct thread *thread, bool is_counting)
{
    const struct sink *sink = runtime.has_lost_sink ? NULL : runtime.sink;
    bool was_toggled =
        runtime.sink && runtime.sink->toggles && *runtime.sink->toggles != runtime.toggles;
    if (was_toggled)
        runtime.toggles = *runtime.sink->toggles;
    bool records = sink && (!sink->starts_paused || runtime.regions || runtime.toggles % 2);
    bool has_stopped = runtime.is_recording && !records;
    if (has_stopped) {
        runtime.is_recording = false;
        disarm_threads(true);
    }

    struct site_plan plan = {
        .stub = sink && (records || sink->toggles) ? runtime_trace_stub() : STUB_COUNT,
        .entries = records || is_counting,
        .others = records && !sink->counts_only,
        .may_be_woken = sink && sink->starts_paused && sink->toggles,
        .was_disturbed = was_toggled,
    };
    if (plan.entries || plan.may_be_woken)
        modules_prepare();
    modules_link(&plan);
    if (records || plan.may_be_woken)
        catalog_announce(thread);
    modules_switch(&plan);
    guest_is_on = plan.entries;

    if (runtime.is_recording != records || runtime.is_counting != is_counting || was_toggled) {
        runtime.is_recording = records;
        runtime.is_counting = is_counting;
        disarm_threads(false);
    }
}

static void start_logging(struct thread *thread)
{
    log_pause(thread);
    if (fork_key && fork_key >> 24 != this_process->pid) {
        log_note(thread, NOTE_INHERIT, fork_key);
        fork_key = 0;
    }
    if (guest_fiber)
        log_note(thread, NOTE_GUEST_FIBER, (uintptr_t)guest_fiber);
    log_resume(thread);
}

void runtime_refresh_locked(struct thread *thread)
{
    const struct sink *sink = runtime.sink;
    if (sink && !runtime.has_lost_sink && thread->has_failed && sink->is_closed()) {
        runtime.has_lost_sink = true;
        runtime_apply(thread, runtime.is_counting);
    } else if (sink && sink->toggles && *sink->toggles != runtime.toggles) {
        runtime_apply(thread, runtime.is_counting);
    }
    if (thread->generation == runtime.generation)
        return;
    if (thread->cut_tick) {
        log_cut(thread, thread->cut_tick, runtime.stops);
        thread->cut_tick = 0;
        thread->logs = false;
    }
    bool had_failed = thread->has_failed;
    bool records = sink && runtime.is_recording && catalog_announce(thread);
    if (records && !sink->counts_only && !thread->logs)
        start_logging(thread);
    records = records && !thread->has_failed;
    thread->logs = records && !sink->counts_only;
    thread->counts_for_recorder = records && sink->counts_only;
    thread->counts_for_program = runtime.is_counting;
    /* Hooks do one thing. A thread that must both log and count does it in event.c. */
    thread->fast_gap = thread->logs && !thread->counts_for_program ? runtime.gap : 0;
    thread->generation = thread->has_failed == had_failed ? runtime.generation : 0;
}

void runtime_refresh(struct thread *thread)
{
    process_lock();
    runtime_refresh_locked(thread);
    process_unlock();
}

static void say_farewell(struct thread *thread, void *argument)
{
    enum note note = *(const enum note *)argument;
    runtime_refresh(thread);
    if (!thread->has_stream)
        return;
    log_farewell(thread, note);
    if (note == NOTE_THREAD_EXIT && runtime.sink->thread_exits)
        runtime.sink->thread_exits(thread);
}

void runtime_thread_exits(void)
{
    if (os_self()->has_stream)
        thread_run(say_farewell, &(enum note){NOTE_THREAD_EXIT});
}

void runtime_process_exits(void)
{
    if (os_self()->has_stream)
        thread_run(say_farewell, &(enum note){NOTE_ALIVE});
}

void runtime_before_fork(void)
{
    struct thread *thread = event_logger();
    if (!thread)
        return;
    fork_key = (uint64_t)this_process->pid << 24 | low_bits(++this_process->forks, 24);
    event_note(thread, NOTE_FORK, fork_key);
    tape_before_fork(thread);
}

static void introduce_child(struct thread *thread, void *unused)
{
    (void)unused;
    process_lock();
    runtime_apply(thread, runtime.is_counting);
    process_unlock();
}

void runtime_after_fork(bool is_child)
{
    if (!is_child) {
        fork_key = 0;
        return;
    }
    threads_forget_parent();
    tape_forget_parent();
    /* A paused child would never come to the recorder's notice, and so never be toggled. */
    if (runtime.sink && runtime.sink->starts_paused && runtime.sink->toggles)
        thread_run(introduce_child, NULL);
}
