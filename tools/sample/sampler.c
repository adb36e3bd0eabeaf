/* Reports come from the source and from the threads' own streams, each a little
 * late. They are held for a moment here, put in order, and dealt to their processes. */
#include "sample/sampler.h"

#include <stdio.h>
#include <string.h>

#include "sample/process.h"

enum {
    MILLISECOND = 1000000,
    POLL_EVERY_NS = 10 * MILLISECOND,
    HOLD_NS = 50 * MILLISECOND,
    FLUSH_EVERY_NS = 500 * MILLISECOND,
    EARLY_BLOBS_LIMIT = 1 << 16,
};

struct held_report {
    struct report report;
    uint64_t tick, serial;
    struct module *module; /* REPORT_MAPPED */
    enum blob blob;        /* if it is from the runtime, and not the kernel */
    bool opens_region;     /* BLOB_REGION */
    bool was_paused;
    struct blob_landing landing;
};

struct sampler {
    struct source *source;
    struct sample_world world;
    ARRAY(struct held_report) held;
    ARRAY(struct held_report) early; /* blobs of processes that sampler_add() has yet to bring */
    bool adds_running;
    uint64_t serial, last_flush_ns;
    bool is_paused;
};

struct sampler *sampler_open(const struct sampler_options *options, struct error *error)
{
    struct source *source = source_open(options->pid, error);
    if (!source)
        return NULL;
    /* libdw would otherwise keep the program waiting while it downloads symbols. */
    unsetenv("DEBUGINFOD_URLS");
    struct sampler *sampler = memory_new(1, sizeof *sampler);
    sampler->source = source;
    sampler->adds_running = !options->pid;
    sampler->is_paused = options->starts_paused;
    sampler->world = (struct sample_world){
        .notify = options->notify,
        .timebase = {.read = options->read_clocks, .context = options->context},
        .modules = {.runtime = options->runtime},
    };
    timebase_update(&sampler->world.timebase);
    return sampler;
}

void sampler_begin(struct sampler *sampler, struct writer *writer)
{
    sampler->world.writer = sampler->world.modules.writer = writer;
    source_start(sampler->source);
}

void sampler_add(struct sampler *sampler, uint32_t pid)
{
    source_add(sampler->source, (pid_t)pid);
}

static struct held_report *hold(struct sampler *sampler, const struct report *report, uint64_t tick)
{
    struct held_report *held = ARRAY_ADD(sampler->held);
    *held =
        (struct held_report){*report, tick, sampler->serial++, .was_paused = sampler->is_paused};
    return held;
}

static void take_report(void *context, const struct report *report)
{
    struct sampler *sampler = context;
    if (report->what == REPORT_NOTE) {
        writer_note(sampler->world.writer, report->text);
        sampler->world.notify(report->text);
        free(report->text);
        return;
    }
    struct held_report *held =
        hold(sampler, report, timebase_tick(&sampler->world.timebase, report->ns));
    if (report->what == REPORT_MAPPED)
        held->module = modules_add(&sampler->world.modules, report->text, report->file);
}

void sampler_take_blob(struct sampler *sampler, const struct ingest_event *event, enum blob type,
                       const uint8_t *bytes, size_t size)
{
    struct report report = {.pid = event->thread.pid};
    struct blob_code code;
    if (size < (type == BLOB_CODE      ? sizeof code
                : type == BLOB_LANDING ? sizeof(struct blob_landing)
                                       : 1))
        return;
    if (type == BLOB_CODE) {
        memcpy(&code, bytes, sizeof code);
        report.address = code.address;
        report.size = MIN(code.size, UINT64_MAX - code.address);
        const char *name = (const char *)bytes + sizeof code;
        report.text = memory_text(name, strnlen(name, MIN(size - sizeof code, JIT_NAME_LIMIT)));
    }
    struct held_report *held = hold(sampler, &report, event->tick);
    held->blob = type;
    held->opens_region = bytes[0];
    if (type == BLOB_LANDING)
        memcpy(&held->landing, bytes, sizeof held->landing);
}

static void rename_thread(struct process *process, uint32_t tid, uint64_t tick, const char *name)
{
    struct sample_track *track = &process_thread(process, tid, tick)->track;
    snprintf(track->name, sizeof track->name, "%s", name);
}

static void take_fork(struct sample_world *world, const struct report *report, uint64_t tick)
{
    struct process *parent = process_find(world, report->parent_pid), *process = parent;
    if (!parent)
        return;
    if (report->pid != report->parent_pid)
        process = process_start(world, report->pid, parent->model.process_name, parent, tick);
    rename_thread(process, report->tid, tick,
                  process_thread(parent, report->parent_tid, tick)->track.name);
}

static void deal(struct sample_world *world, const struct held_report *held)
{
    const struct report *report = &held->report;
    uint64_t tick = held->tick;
    struct process *process = process_find(world, report->pid);
    if (held->blob) {
        struct jit_entry entry = {report->address, report->size, .name = report->text};
        if (process && held->blob == BLOB_CODE)
            process_name_code(process, &entry, tick);
        else if (process && held->blob == BLOB_LANDING)
            process_add_landing(process, &held->landing);
        else if (process)
            process->is_in_region = held->opens_region;
    } else if (report->what == REPORT_FORKED) {
        take_fork(world, report, tick);
    } else if (report->what == REPORT_EXECED) {
        process_thread(process_start(world, report->pid, report->text, NULL, tick), report->tid,
                       tick);
    } else if (!process) {
        return; /* its start was lost */
    } else if (report->what == REPORT_SAMPLED) {
        if (!held->was_paused || process->is_in_region)
            process_sample(process, report, tick);
    } else if (report->what == REPORT_MAPPED) {
        process_map(process, &(struct range){report->address, report->address + report->size,
                                             report->address - report->offset, tick,
                                             .module = held->module});
    } else if (report->what == REPORT_RENAMED) {
        rename_thread(process, report->tid, tick, report->text);
    } else {
        process_end_thread(process, report->tid, tick);
    }
}

/* A process says where its stubs are as it is attached to, which is before it is sampled. */
static void deal_or_keep(struct sampler *sampler, const struct held_report *held)
{
    struct sample_world *world = &sampler->world;
    uint32_t pid = held->report.pid;
    bool is_unknown = sampler->adds_running && !process_find(world, pid);
    if (is_unknown && held->blob && sampler->early.count < EARLY_BLOBS_LIMIT) {
        *ARRAY_ADD(sampler->early) = *held;
        return;
    }
    deal(world, held);
    report_free(&held->report);
    if (!is_unknown || !process_find(world, pid))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < sampler->early.count; i++) {
        struct held_report early = sampler->early.items[i];
        if (early.report.pid == pid) {
            deal(world, &early);
            report_free(&early.report);
        } else {
            sampler->early.items[kept++] = early;
        }
    }
    sampler->early.count = kept;
}

static int compare_reports(const void *left, const void *right)
{
    const struct held_report *a = left, *b = right;
    return a->tick != b->tick ? (a->tick > b->tick) - (a->tick < b->tick)
                              : (a->serial > b->serial) - (a->serial < b->serial);
}

/* Deals the reports that are at least `age_ns` old, and returns the tick of that time. */
static uint64_t catch_up(struct sampler *sampler, uint64_t age_ns)
{
    struct sample_world *world = &sampler->world;
    if (!age_ns)
        source_hurry(sampler->source);
    timebase_update(&world->timebase);
    source_take(sampler->source, take_report, sampler);
    uint64_t until = timebase_tick(&world->timebase, world->timebase.now.ns - age_ns);
    struct held_report *held = ARRAY_RESERVE(sampler->held, 1);
    qsort(held, sampler->held.count, sizeof *held, compare_reports);
    size_t done = 0;
    for (; done < sampler->held.count && held[done].tick <= until; done++) {
        deal_or_keep(sampler, &held[done]);
        writer_pulse(world->writer);
    }
    sampler->held.count -= done;
    memmove(held, held + done, sampler->held.count * sizeof *held);
    return until;
}

static void write_samples(struct sampler *sampler, bool force)
{
    struct sample_world *world = &sampler->world;
    uint64_t until = catch_up(sampler, force ? 0 : HOLD_NS);
    bool flushes = force || world->timebase.now.ns - sampler->last_flush_ns >= FLUSH_EVERY_NS;
    if (flushes)
        sampler->last_flush_ns = world->timebase.now.ns;
    for (size_t i = 0; i < world->processes.capacity; i++) {
        struct process *process = (void *)(uintptr_t)world->processes.entries[i].value;
        if (process)
            process_release(process, until, force);
        if (process && flushes)
            process_flush(process, until);
    }
}

void sampler_poll(struct sampler *sampler, bool is_paused)
{
    uint64_t ns = source_now_ns();
    if (is_paused != sampler->is_paused || ns - sampler->world.timebase.now.ns >= POLL_EVERY_NS)
        write_samples(sampler, false);
    sampler->is_paused = is_paused;
}

void sampler_flush(struct sampler *sampler)
{
    write_samples(sampler, true);
}

uint64_t sampler_close(struct sampler *sampler)
{
    struct sample_world *world = &sampler->world;
    uint64_t tick = world->writer ? catch_up(sampler, 0) : 0;
    for (size_t i = 0; world->processes.count; i = (i + 1) % world->processes.capacity)
        if (world->processes.entries[i].value)
            process_end((void *)(uintptr_t)world->processes.entries[i].value, tick);
    for (size_t i = 0; i < sampler->held.count; i++)
        report_free(&sampler->held.items[i].report);
    for (size_t i = 0; i < sampler->early.count; i++)
        report_free(&sampler->early.items[i].report);
    free(sampler->early.items);
    uint64_t samples = world->samples;
    source_close(sampler->source);
    free(world->unwound.frames.items);
    free(world->named.frames.items);
    map_free(&world->processes);
    modules_free(&world->modules);
    free(sampler->held.items);
    free(sampler);
    return samples;
}
