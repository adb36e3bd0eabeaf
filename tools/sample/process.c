#include "sample/process.h"

#include <stdio.h>
#include <string.h>

enum { WAITING_BYTES_LIMIT = 256 << 20 };

struct waiting_sample {
    struct waiting_sample *next;
    struct process_thread *thread;
    uint64_t tick;
    uint32_t weight_ns;
    uint16_t kept, added;
    bool is_cut, is_in_runtime;
    bool ends_thread; /* not a sample */
    struct machine_frame frames[];
};

struct process *process_find(const struct sample_world *world, uint32_t pid)
{
    return (void *)(uintptr_t)map_get(&world->processes, pid);
}

struct process *process_start(struct sample_world *world, uint32_t pid, const char *name,
                              const struct process *parent, uint64_t tick)
{
    struct process *process = memory_new(1, sizeof *process), *old = process_find(world, pid);
    if (old)
        process_end(old, tick);
    process->world = world;
    process->model =
        (struct sample_track){.process = ++world->serials, .pid = pid, .process_start_tick = tick};
    snprintf(process->model.process_name, sizeof process->model.process_name, "%s", name);
    snprintf(process->model.name, sizeof process->model.name, "%s", name);
    process->files = (struct jit_files){
        .jit = &process->jit, .timebase = &world->timebase, .pid = pid, .start_tick = tick};
    process->gdb = (struct gdb_jit){&process->jit, pid, .polled_tick = tick};
    if (parent) {
        process->is_in_region = parent->is_in_region;
        ranges_inherit(&process->space.mappings, &parent->space.mappings);
        ranges_inherit(&process->space.stubs, &parent->space.stubs);
        ranges_inherit(&process->space.landings, &parent->space.landings);
        ranges_inherit(&process->space.library_calls, &parent->space.library_calls);
        jit_files_inherit(&process->files, &parent->files);
        gdb_jit_inherit(&process->gdb, &parent->gdb);
        process->parent_pid = parent->parent_pid ? parent->parent_pid : parent->model.pid;
    }
    map_put(&world->processes, pid, (uintptr_t)process);
    return process;
}

struct process_thread *process_thread(struct process *process, uint32_t tid, uint64_t tick)
{
    struct process_thread *thread = (void *)(uintptr_t)map_get(&process->threads, tid);
    if (!thread) {
        thread = memory_new(1, sizeof *thread);
        thread->track = process->model;
        thread->track.thread = ++process->world->serials;
        thread->track.tid = tid;
        thread->track.start_tick = tick;
        map_put(&process->threads, tid, (uintptr_t)thread);
    }
    return thread;
}

static size_t waiting_size(const struct waiting_sample *sample)
{
    return sizeof *sample + sample->added * sizeof *sample->frames;
}

static struct waiting_sample *add_waiting(struct process *process,
                                          const struct waiting_sample *head)
{
    struct waiting_sample *sample = memory_new(1, waiting_size(head));
    *sample = *head;
    *(process->first_waiting ? &process->last_waiting->next : &process->first_waiting) = sample;
    process->world->waiting_bytes += waiting_size(sample);
    return process->last_waiting = sample;
}

static void end_track(struct process *process, uint64_t thread, uint64_t tick)
{
    if (thread)
        add_waiting(process, &(struct waiting_sample){.thread = (void *)(uintptr_t)thread,
                                                      .tick = tick,
                                                      .ends_thread = true});
}

void process_end_thread(struct process *process, uint32_t tid, uint64_t tick)
{
    end_track(process, map_remove(&process->threads, tid), tick);
    if (!process->threads.count)
        process_end(process, tick);
}

void process_map(struct process *process, const struct range *mapping)
{
    /* A change of protection is reported as a new mapping. */
    const struct range *old = ranges_find(&process->space.mappings, mapping->start, mapping->end);
    struct range range = *mapping;
    if (old && old->module == range.module && old->origin == range.origin)
        range.tick = old->tick;
    else
        ranges_clear(&process->space.library_calls, range.start, range.end);
    ranges_put(&process->space.mappings, &range);
    if (range.module) {
        jit_files_see_mapping(&process->files, module_path(range.module));
        gdb_jit_see_mapping(&process->gdb, module_gdb_place(range.module), &range);
    }
}

void process_name_code(struct process *process, const struct jit_entry *entry, uint64_t tick)
{
    struct range range = {.start = entry->address, .end = entry->address + entry->size};
    if (entry->size && !*entry->name) {
        ranges_put(&process->space.stubs, &range);
    } else {
        ranges_clear(&process->space.stubs, range.start, range.end);
        jit_change(&process->jit, entry, tick);
    }
}

void process_add_landing(struct process *process, const struct blob_landing *landing)
{
    struct range range = {landing->address, landing->address + landing->size,
                          landing->return_address, .function = (uint32_t)landing->function};
    ranges_put(&process->space.landings, &range);
    range.start = landing->return_address - 1;
    range.end = landing->return_address;
    ranges_put(&process->space.library_calls, &range);
}

/* Applies a waiting sample to the stack of the one before it. */
static void advance(struct machine_stack *stack, const struct waiting_sample *sample)
{
    stack->frames.count = sample->kept + sample->added;
    memcpy(ARRAY_RESERVE(stack->frames, stack->frames.count + 1) + sample->kept, sample->frames,
           sample->added * sizeof *sample->frames);
    stack->is_cut = sample->is_cut;
    stack->is_in_runtime = sample->is_in_runtime;
}

void process_sample(struct process *process, const struct report *report, uint64_t tick)
{
    struct sample_world *world = process->world;
    struct process_thread *thread = process_thread(process, report->tid, tick);
    struct machine_stack *stack = &world->unwound, *last = &thread->last_added;
    stack_unwind(stack, report->state, &process->space, &world->modules);
    const struct machine_frame *frames = stack->frames.items;
    size_t kept = 0;
    while (kept < MIN(stack->frames.count, last->frames.count) &&
           memcmp(&frames[kept], &last->frames.items[kept], sizeof *frames) == 0)
        kept++;
    struct waiting_sample *sample = add_waiting(
        process, &(struct waiting_sample){.thread = thread,
                                          .tick = tick,
                                          .weight_ns = report->weight_ns,
                                          .kept = (uint16_t)kept,
                                          .added = (uint16_t)(stack->frames.count - kept),
                                          .is_cut = stack->is_cut,
                                          .is_in_runtime = stack->is_in_runtime});
    for (size_t i = 0; i < sample->added; i++) {
        sample->frames[i] = frames[kept + i];
        process->has_unknown_code |= !sample->frames[i].spot;
    }
    advance(last, sample);
    world->samples++;
}

/* A sentence to be freed, or NULL. Many programs have GDB's interface and generate no code. */
static char *next_warning(struct process *process)
{
    char *warning = jit_files_warning(&process->files);
    return warning || !process->has_unknown_code ? warning : gdb_jit_warning(&process->gdb);
}

static void learn_names(struct process *process, bool is_end)
{
    struct sample_world *world = process->world;
    if (process->has_unknown_code) {
        /* Most children soon call exec, so the copy is put off until one needs it. */
        const struct process *parent = process_find(world, process->parent_pid);
        if (parent && parent->model.process < process->model.process)
            jit_inherit(&process->jit, &parent->jit, process->model.process_start_tick);
        process->parent_pid = 0;
        jit_files_seek(&process->files);
    }
    jit_files_read(&process->files, is_end);
    for (char *warning; (warning = next_warning(process)); free(warning)) {
        writer_note(world->writer, warning);
        world->notify(warning);
    }
}

/* False if it should wait. */
static bool release_one(struct process *process, const struct waiting_sample *sample, bool force)
{
    struct sample_world *world = process->world;
    struct process_thread *thread = sample->thread;
    if (sample->ends_thread) {
        sample_track_finish(&thread->track, world->writer, sample->tick);
        free(thread->last_added.frames.items);
        free(thread->last_released.frames.items);
        free(thread);
        return true;
    }
    if (!force && sample->tick >= jit_files_known_until(&process->files))
        return false;
    jit_advance(&process->jit, sample->tick);
    advance(&thread->last_released, sample);
    struct sample named = {.tick = sample->tick, .weight_ns = sample->weight_ns};
    if (!stack_name(&thread->last_released, &process->jit.code, force, world->writer, &world->named,
                    &named))
        return false;
    sample_track_add(&thread->track, world->writer, &named);
    return true;
}

static void release(struct process *process, bool force)
{
    struct sample_world *world = process->world;
    for (struct waiting_sample *sample; (sample = process->first_waiting); free(sample)) {
        if (!release_one(process, sample, force || world->waiting_bytes > WAITING_BYTES_LIMIT))
            break;
        process->first_waiting = sample->next;
        world->waiting_bytes -= waiting_size(sample);
    }
}

void process_release(struct process *process, uint64_t tick, bool force)
{
    gdb_jit_poll(&process->gdb, process->world->timebase.now.tick);
    learn_names(process, false);
    release(process, force);
    if (!process->first_waiting)
        jit_advance(&process->jit, tick);
}

void process_flush(struct process *process, uint64_t tick)
{
    for (size_t i = 0; i < process->threads.capacity; i++) {
        struct process_thread *thread = (void *)(uintptr_t)process->threads.entries[i].value;
        if (thread)
            sample_track_flush(&thread->track, process->world->writer, tick);
    }
}

void process_end(struct process *process, uint64_t tick)
{
    for (size_t i = 0; i < process->threads.capacity; i++)
        end_track(process, process->threads.entries[i].value, tick);
    learn_names(process, true);
    release(process, true);
    map_remove(&process->world->processes, process->model.pid);
    map_free(&process->threads);
    ranges_free(&process->space.mappings);
    ranges_free(&process->space.stubs);
    ranges_free(&process->space.landings);
    ranges_free(&process->space.library_calls);
    jit_files_close(&process->files);
    gdb_jit_free(&process->gdb);
    jit_free(&process->jit);
    free(process);
}
