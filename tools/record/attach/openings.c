#include "record/attach/openings.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/map.h"
#include "record/attach/remote.h"
#include "record/attach/stop.h"
#include "record/attach/tasks.h"
#include "record/clocks.h"
#include "runtime/attach_layout.h"
#include "sample/open_frames.h"

/* One that was there when its process's sites were turned on. */
struct old_thread {
    uint32_t pid, tid;
    uint64_t cpu_ns, tick; /* then */
    bool has_logged;
    /* If it has not, at the end. */
    struct continued_frames frames;
    struct task task;
    uint64_t last_cpu_ns;
};

struct openings {
    const struct record_options *options;
    struct writer *writer;
    enum event_clock clock;
    struct clock_pair first;
    uint64_t last_tick;
    struct open_frames *finder;
    struct continued_frames frames;
    pid_list met; /* and yet to begin */
    struct map threads, serials, pids;
};

struct openings *openings_new(const struct record_options *options, struct writer *writer,
                              enum event_clock clock)
{
    struct openings *openings = memory_new(1, sizeof *openings);
    *openings = (struct openings){options, writer, clock, clocks_read(clock),
                                  .finder = open_frames_new(options->runtime, writer)};
    return openings;
}

void openings_name_process(struct openings *openings, uint32_t pid, uint32_t process)
{
    if (process > map_get(&openings->serials, pid) && pid) {
        map_put(&openings->serials, pid, process);
        map_put(&openings->pids, process, pid);
    }
}

void openings_forget(struct openings *openings, uint32_t process)
{
    uint32_t pid = (uint32_t)map_remove(&openings->pids, process);
    if (pid && map_get(&openings->serials, pid) == process) {
        map_remove(&openings->serials, pid);
        open_frames_forget(openings->finder, pid);
    }
}

void openings_meet(struct openings *openings, uint32_t pid)
{
    if (openings->options->counts_only)
        return;
    open_frames_meet(openings->finder, pid, tasks_any_alive(pid));
    *ARRAY_ADD(openings->met) = pid;
}

static struct old_thread *find(const struct openings *openings, uint32_t tid)
{
    return (void *)(uintptr_t)map_get(&openings->threads, tid);
}

static void free_thread(void *value)
{
    struct old_thread *thread = value;
    if (thread)
        free(thread->frames.items);
    free(thread);
}

void openings_begin(struct openings *openings)
{
    for (; openings->met.count; openings->met.count--) {
        uint32_t pid = openings->met.items[openings->met.count - 1];
        pid_list threads = procfs_threads(pid);
        for (size_t i = 0; i < threads.count; i++) {
            uint32_t tid = threads.items[i];
            struct old_thread *thread = memory_new(1, sizeof *thread);
            *thread = (struct old_thread){pid, tid, tasks_cpu_ns(tid),
                                          .tick = clocks_read(openings->clock).tick};
            free_thread(find(openings, tid));
            map_put(&openings->threads, tid, (uintptr_t)thread);
        }
        free(threads.items);
    }
}

static uint64_t off_cpu_ns(const struct openings *openings, const struct old_thread *thread,
                           uint64_t tick, uint64_t cpu_ns)
{
    struct clock_pair first = openings->first, now = clocks_read(openings->clock);
    double rate = (double)(now.ns - first.ns) / (double)(now.tick - first.tick + 1);
    double ns = rate * (double)(tick - MIN(tick, thread->tick));
    double busy_ns = (double)(cpu_ns - MIN(cpu_ns, thread->cpu_ns));
    return ns > busy_ns && ns < 1e18 ? (uint64_t)(ns - busy_ns) : 0;
}

static void take_stack(struct openings *openings, const struct ingest_event *event,
                       const uint8_t *bytes, size_t size)
{
    struct blob_stack head;
    memcpy(&head, bytes, sizeof head);
    struct thread_state *state = memory_new(1, sizeof *state + size - sizeof head);
    *state = (struct thread_state){{.pc = head.pc}, size - sizeof head};
    _Static_assert(sizeof head.registers == sizeof state->registers.values, "by DWARF's numbers");
    memcpy(state->registers.values, head.registers, sizeof head.registers);
    memcpy(state->stack, bytes + sizeof head, state->size);
    if (!open_frames_find(openings->finder, event->thread.pid, state, &openings->frames) &&
        find(openings, event->thread.tid))
        writer_note(openings->writer,
                    "A stack could not be unwound to its start, so its outer frames are missing. "
                    "It was very deep, or had code with no unwind tables.");
    continued_open(event->stream, &openings->frames);
    free(state);
}

void openings_take_blob(struct openings *openings, const struct ingest_event *event, enum blob type,
                        const uint8_t *bytes, size_t size)
{
    struct old_thread *thread = find(openings, event->thread.tid);
    uint64_t cpu_ns;
    if (type == BLOB_STACK && size >= sizeof(struct blob_stack)) {
        take_stack(openings, event, bytes, size);
        if (thread)
            thread->tick = event->tick;
    } else if (type == BLOB_CPU_TIME && size == sizeof cpu_ns && thread) {
        memcpy(&cpu_ns, bytes, size);
        continued_pass_time(event->stream, off_cpu_ns(openings, thread, event->tick, cpu_ns));
        thread->has_logged = true;
    }
}

static bool unwind_from(struct openings *openings, struct old_thread *thread,
                        struct thread_state *state)
{
    state->size = remote_read_some(thread->tid, state->registers.values[machine.stack_pointer],
                                   state->stack, BLOB_STACK_BYTES);
    return open_frames_find(openings->finder, thread->pid, state, &thread->frames);
}

/* The kernel shows two registers of a sleeping thread. Frame pointers take a stop. */
static bool find_still_frames(struct openings *openings, struct old_thread *thread,
                              struct thread_state *state)
{
    struct stop_forecast forecast = stop_forecast(thread->tid);
    state->registers = (struct registers){.pc = forecast.pc};
    state->registers.values[machine.stack_pointer] = forecast.stack;
    if (forecast.pc && unwind_from(openings, thread, state))
        return true;
    struct stop stop = {.tracee = {.pid = thread->pid, .tid = thread->tid}};
    if (forecast.cost != STOP_IS_FREE || !tracee_is_supported || !stop_begin(&stop))
        return false;
    tracee_registers(&stop.tracee, &state->registers);
    stop_end(&stop);
    return unwind_from(openings, thread, state);
}

void openings_find_still_threads(struct openings *openings)
{
    struct thread_state *state = memory_new(1, sizeof *state + BLOB_STACK_BYTES);
    for (size_t i = 0; i < openings->threads.capacity && !openings->options->paused; i++) {
        struct old_thread *thread = (void *)(uintptr_t)openings->threads.entries[i].value;
        if (!thread || thread->has_logged)
            continue;
        if (!find_still_frames(openings, thread, state))
            thread->frames.count = 0;
        thread->task = tasks_look(thread->tid);
        thread->last_cpu_ns = tasks_cpu_ns(thread->tid);
    }
    openings->last_tick = clocks_read(openings->clock).tick;
    free(state);
}

/* As the runtime gives it. */
static char *process_name(uint32_t tid)
{
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%u/exe", tid);
    return memory_format("%s", readlink(link, path, sizeof path - 1) > 0 ? basename(path) : "");
}

void openings_add_still_threads(struct openings *openings, struct ingest *ingest)
{
    for (size_t i = 0; i < openings->threads.capacity; i++) {
        const struct old_thread *thread = (void *)(uintptr_t)openings->threads.entries[i].value;
        uint32_t process = thread ? (uint32_t)map_get(&openings->serials, thread->pid) : 0;
        if (!process || thread->has_logged || !thread->frames.count)
            continue;
        char *name = process_name(thread->tid);
        struct still_thread still = {
            {process, thread->pid, thread->tid},
            *name ? name : thread->task.name,
            thread->task.name,
            thread->tick,
            openings->last_tick,
            off_cpu_ns(openings, thread, openings->last_tick, thread->last_cpu_ns)};
        continued_add_still_thread(ingest, &still, &thread->frames);
        free(name);
    }
}

void openings_free(struct openings *openings)
{
    if (!openings)
        return;
    open_frames_free(openings->finder);
    map_free_with(&openings->threads, free_thread);
    map_free(&openings->serials);
    map_free(&openings->pids);
    free(openings->frames.items);
    free(openings->met.items);
    free(openings);
}
