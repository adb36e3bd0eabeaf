/* What the streams of one recording share: processes, turns, and the record of what went wrong. */
#include <inttypes.h>
#include <string.h>

#include "ingest/stream.h"

struct ingest *ingest_open(struct writer *writer, uint64_t start_tick,
                           const struct ingest_hooks *hooks)
{
    struct ingest *ingest = memory_new(1, sizeof *ingest);
    ingest->group.writer = writer;
    ingest->hooks = *hooks;
    ingest->start_tick = start_tick;
    return ingest;
}

struct ingest_process *ingest_join_process(struct ingest *ingest, uint32_t serial)
{
    struct ingest_process *process = (void *)(uintptr_t)map_get(&ingest->processes, serial);
    if (!process) {
        process = memory_new(1, sizeof *process);
        process->serial = serial;
        map_put(&ingest->processes, serial, (uintptr_t)process);
    }
    process->streams++;
    return process;
}

static void free_process(struct ingest_process *process)
{
    fibers_forget(process);
    free(process->functions.items);
    free(process->symbols.items);
    free(process);
}

bool ingest_forget_process(struct ingest *ingest, uint32_t serial)
{
    struct ingest_process *process = (void *)(uintptr_t)map_get(&ingest->processes, serial);
    if (process && process->streams)
        return false;
    map_remove(&ingest->processes, serial);
    if (process)
        free_process(process);
    return true;
}

/* What a stream lacks may lie behind another's stall. So a turn, which can be given up at no cost,
 * is given up before a parent's stack, and a name last of all. */
static bool yields_before(const struct stream *a, const struct stream *b)
{
    return a->stall != b->stall ? a->stall < b->stall : a->encoder.tick < b->encoder.tick;
}

bool ingest_end_pass(struct ingest *ingest, bool was_thorough)
{
    struct stream *first = NULL;
    for (struct stream *stream = ingest->streams; stream; stream = stream->next)
        if (stream->stall && (!first || yields_before(stream, first)))
            first = stream;
    /* Within a process, the sequence numbers know the order better than the clock does. */
    for (struct stream *stream = ingest->streams; first && stream; stream = stream->next)
        if (stream->stall == STEP_AWAITS_TURN && stream->process == first->process &&
            stream->stalled_order < first->stalled_order)
            first = stream;
    if (first && was_thorough && first->stalled_pass < ingest->passes && !ingest->has_unstalled)
        first->may_force = true;
    ingest->has_unstalled = false;
    ingest->passes++;
    return first != NULL;
}

void ingest_flush(struct ingest *ingest, bool all_stacks)
{
    for (struct stream *stream = ingest->streams; stream; stream = stream->next) {
        if (all_stacks && stream_stack(stream)->depth)
            encoder_touch(&stream->encoder);
        encoder_flush(&stream->encoder, true);
    }
}

static int compare_costs(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

void ingest_add_hook_cost(struct ingest *ingest, uint64_t cost)
{
    ingest->hook_costs[ingest->hook_cost_count++ % HOOK_COSTS_KEPT] = cost;
    size_t count = MIN(ingest->hook_cost_count, HOOK_COSTS_KEPT);
    uint64_t sorted[HOOK_COSTS_KEPT];
    memcpy(sorted, ingest->hook_costs, sizeof sorted);
    qsort(sorted, count, sizeof *sorted, compare_costs);
    ingest->group.hook_cost = sorted[(count - 1) / 2];
}

void ingest_refuse(struct ingest *ingest, const char *problem)
{
    writer_problem(ingest->group.writer, problem);
    ingest->has_failed = true;
}

void ingest_refuse_depth(struct ingest *ingest)
{
    ingest_refuse(ingest, "A stack passed the limit of 8,388,608 frames, and recording stopped. "
                          "Exclude the function that recurses, or use --mode count.");
}

void ingest_damage(struct ingest *ingest)
{
    ingest_refuse(ingest, "The events were overwritten or damaged, and recording stopped. The "
                          "program may be writing through a stray pointer.");
}

bool ingest_has_failed(const struct ingest *ingest)
{
    return ingest->has_failed;
}

void ingest_losses(struct ingest *ingest, uint32_t losses)
{
    static const struct {
        enum loss loss;
        const char *problem;
    } problems[] = {
        {LOSS_THREADS, "More threads were alive at once than the limit of 16,384, or than ulimit "
                       "-v allows; the rest were "
                       "not recorded."},
        {LOSS_FUNCTIONS, "A process passed the limit of 4,194,303 functions; the rest were not "
                         "recorded. Leave some out with -fplugin-arg-ftrace-exclude-file."},
        {LOSS_MEMORY, "A process could not map memory for its events, and was not recorded in "
                      "full. Raise its address space limit (ulimit -v)."},
        {LOSS_CODE_NOT_WRITABLE,
         "A process was not allowed to change its own code, and was not "
         "recorded in full. Rebuild with -fplugin-arg-ftrace-sites=branch."},
        {LOSS_NEWER_ABI, "A program or library was built by a newer ftrace, and was not recorded. "
                         "Upgrade ftrace."},
        {LOSS_BREAKPOINT, "A debugger's breakpoint covered a site, whose calls were not recorded. "
                          "Set breakpoints past a function's first instruction."},
        {LOSS_FOREIGN_CLOCK, "An emulated program was not recorded, since its cycle counter is not "
                             "the recorder's. Set FTRACE_CLOCK=monotonic for `ftrace record`."},
        {LOSS_OUTPUT, "The program could not extend its trace file, and ran on unrecorded. Free "
                      "some space, and leave the file in place while the program runs."},
    };
    for (size_t i = 0; i < COUNT_OF(problems); i++)
        if (losses & problems[i].loss)
            writer_problem(ingest->group.writer, problems[i].problem);
}

void ingest_close(struct ingest *ingest)
{
    if (ingest->surprises) {
        char *note = memory_format(
            "%" PRIu64 " exits did not match the stack: the program switched or unwound stacks in "
            "a way that ftrace cannot see. Counts are exact; callers and times near them are not.",
            ingest->surprises);
        writer_note(ingest->group.writer, note);
        free(note);
    }
    for (size_t i = 0; i < ingest->processes.capacity; i++)
        if (ingest->processes.entries[i].value)
            free_process((void *)(uintptr_t)ingest->processes.entries[i].value);
    map_free(&ingest->processes);
    fibers_forget_forks(ingest);
    free(ingest);
}
