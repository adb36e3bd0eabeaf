#include "sample/process.h"

#include <stdio.h>
#include <string.h>

#include "sample/perf.h"

enum { WAITING_LIMIT = 1 << 20 };

struct waiting_sample {
    struct sample_track *track;
    uint64_t tick, address;
    const struct module *module; /* or NULL */
    uint64_t mapped_tick;
    uint32_t code;    /* as its module has it */
    bool ends_thread; /* not a sample */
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
    process->model = (struct sample_track){.process = ++world->serials,
                                           .pid = pid,
                                           .process_start_tick = tick,
                                           .period_ns = PERF_PERIOD_NS};
    snprintf(process->model.process_name, sizeof process->model.process_name, "%s", name);
    snprintf(process->model.name, sizeof process->model.name, "%s", name);
    process->files = (struct jit_files){
        .jit = &process->jit, .timebase = &world->timebase, .pid = pid, .start_tick = tick};
    if (parent) {
        process->is_in_region = parent->is_in_region;
        ranges_inherit(&process->mappings, &parent->mappings);
        process->parent_pid = parent->parent_pid ? parent->parent_pid : parent->model.pid;
    }
    map_put(&world->processes, pid, (uintptr_t)process);
    return process;
}

struct sample_track *process_thread(struct process *process, uint32_t tid, uint64_t tick)
{
    struct sample_track *track = (void *)(uintptr_t)map_get(&process->threads, tid);
    if (!track) {
        track = memory_new(1, sizeof *track);
        *track = process->model;
        track->thread = ++process->world->serials;
        track->tid = tid;
        track->start_tick = tick;
        map_put(&process->threads, tid, (uintptr_t)track);
    }
    return track;
}

static void add_waiting(struct process *process, const struct waiting_sample *sample)
{
    *ARRAY_ADD(process->waiting) = *sample;
    process->world->waiting++;
}

static void end_track(struct process *process, uint64_t track, uint64_t tick)
{
    if (track)
        add_waiting(process, &(struct waiting_sample){.track = (void *)(uintptr_t)track,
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
    const struct range *old = ranges_find(&process->mappings, mapping->start, mapping->end);
    struct range range = *mapping;
    if (old && old->module == range.module && old->origin == range.origin)
        range.tick = old->tick;
    if (!range.module) {
        ranges_clear(&process->mappings, range.start, range.end);
        return;
    }
    ranges_put(&process->mappings, &range);
    jit_files_see_mapping(&process->files, module_path(range.module));
}

void process_sample(struct process *process, uint32_t tid, uint64_t tick, uint64_t address)
{
    struct sample_world *world = process->world;
    struct waiting_sample sample = {process_thread(process, tid, tick), tick, address,
                                    .code = CODE_UNKNOWN};
    const struct range *mapping = ranges_find(&process->mappings, address, address + 1);
    if (mapping) {
        sample.module = mapping->module;
        sample.mapped_tick = mapping->tick;
        sample.code = modules_find(&world->modules, mapping->module, address - mapping->origin,
                                   world->writer);
    }
    world->samples++;
    process->has_unknown_code |= sample.code == CODE_UNKNOWN;
    if (sample.code != CODE_TRACED)
        add_waiting(process, &sample);
}

static uint32_t identify(struct process *process, const struct waiting_sample *sample)
{
    jit_advance(&process->jit, sample->tick);
    const struct range *code =
        ranges_find(&process->jit.code, sample->address, sample->address + 1);
    /* A library may be loaded where generated code once was. */
    if (code && (sample->code == CODE_UNKNOWN || code->tick >= sample->mapped_tick))
        return *code->name ? code_add(process->world->writer, code->name, "[generated code]")
                           : CODE_TRACED;
    return sample->code;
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
    for (char *warning; (warning = jit_files_warning(&process->files)); free(warning)) {
        writer_note(world->writer, warning);
        world->notify(warning);
    }
}

/* False if it should wait. */
static bool release_one(struct process *process, const struct waiting_sample *sample, bool force)
{
    struct writer *writer = process->world->writer;
    if (sample->ends_thread) {
        sample_track_finish(sample->track, writer, sample->tick);
        free(sample->track);
        return true;
    }
    if (!force && sample->tick >= jit_files_known_until(&process->files))
        return false;
    uint32_t code = identify(process, sample);
    if (code == CODE_UNKNOWN && !force)
        return false;
    if (code == CODE_UNKNOWN)
        code = code_add_unnamed(writer, sample->module ? module_path(sample->module) : NULL);
    if (code != CODE_TRACED)
        sample_track_add(sample->track, writer, sample->tick, code);
    return true;
}

static void release(struct process *process, bool force)
{
    struct sample_world *world = process->world;
    struct waiting_sample *samples = process->waiting.items;
    for (; process->released < process->waiting.count; process->released++, world->waiting--)
        if (!release_one(process, &samples[process->released],
                         force || world->waiting > WAITING_LIMIT))
            break;
    if (process->released > process->waiting.count / 4) {
        process->waiting.count -= process->released;
        memmove(samples, samples + process->released, process->waiting.count * sizeof *samples);
        process->released = 0;
    }
}

void process_release(struct process *process, uint64_t tick, bool force)
{
    learn_names(process, false);
    release(process, force);
    if (!process->waiting.count)
        jit_advance(&process->jit, tick);
}

void process_flush(struct process *process, uint64_t tick)
{
    for (size_t i = 0; i < process->threads.capacity; i++)
        if (process->threads.entries[i].value)
            sample_track_flush((void *)(uintptr_t)process->threads.entries[i].value,
                               process->world->writer, tick);
}

void process_end(struct process *process, uint64_t tick)
{
    for (size_t i = 0; i < process->threads.capacity; i++)
        end_track(process, process->threads.entries[i].value, tick);
    learn_names(process, true);
    release(process, true);
    map_remove(&process->world->processes, process->model.pid);
    map_free(&process->threads);
    ranges_free(&process->mappings);
    jit_files_close(&process->files);
    jit_free(&process->jit);
    free(process->waiting.items);
    free(process);
}
