/* gmon.out, as <sys/gmon_out.h> lays it out. gprof adds up records that repeat, which lets times
 * and counts outgrow their 16 and 32 bits. */
#include <string.h>

#include "analysis/edges.h"
#include "analysis/profile.h"
#include "base/text.h"
#include "export/addresses.h"
#include "export/export.h"

enum { TAG_HISTOGRAM, TAG_ARC };
/* gprof reads the histogram in units of two bytes of code. */
enum { BIN_SIZE = 2, MAX_TICKS = 1000 * UINT16_MAX };

struct writer {
    FILE *out;
    struct symbols symbols;
    uint64_t *addresses; /* by function */
};

static void write_number(const struct writer *writer, uint64_t number, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        putc((int)(number >> 8 * (writer->symbols.big_endian ? size - 1 - i : i) & 0xff),
             writer->out);
}

static void write_bin(const struct writer *writer, uint64_t address, uint64_t ticks,
                      uint64_t tick_ns)
{
    static const char dimension[16] = {'s', 'e', 'c', 'o', 'n', 'd', 's', [15] = 's'};
    uint64_t low = address + address % BIN_SIZE;
    do {
        putc(TAG_HISTOGRAM, writer->out);
        write_number(writer, low, writer->symbols.address_size);
        write_number(writer, low + BIN_SIZE, writer->symbols.address_size);
        write_number(writer, 1, 4);
        write_number(writer, 1000000000 / tick_ns, 4);
        fwrite(dimension, 1, sizeof dimension, writer->out);
        write_number(writer, MIN(ticks, UINT16_MAX), 2);
        ticks -= MIN(ticks, UINT16_MAX);
    } while (ticks);
}

static void write_histogram(const struct writer *writer, const struct selection *selection)
{
    struct profile profile = profile_build(selection, GROUP_NONE);
    uint64_t tick_ns = 1000;
    while (times_get(profile.total, selection->time) / tick_ns > MAX_TICKS && tick_ns < 1000000000)
        tick_ns *= 10;
    for (size_t i = 0; i < profile.rows.count; i++) {
        const struct profile_row *row = &profile.rows.items[i];
        uint64_t ticks = (times_get(row->exclusive, selection->time) + tick_ns / 2) / tick_ns;
        if (ticks || !i)
            write_bin(writer, writer->addresses[row->function], ticks, tick_ns);
    }
    profile_free(&profile);
}

/* gprof counts only calls that have a caller, so the entry point stands in at the root. */
static void write_arcs(const struct writer *writer, const struct selection *selection)
{
    struct edges edges = edges_build(selection);
    for (size_t i = 0; i < edges.count; i++) {
        const struct edge *edge = &edges.items[i];
        uint64_t from =
            edge->caller == NO_FUNCTION ? writer->symbols.entry : writer->addresses[edge->caller];
        for (uint64_t calls = edge->calls; calls && from; calls -= MIN(calls, INT32_MAX)) {
            putc(TAG_ARC, writer->out);
            write_number(writer, from, writer->symbols.address_size);
            write_number(writer, writer->addresses[edge->callee], writer->symbols.address_size);
            write_number(writer, MIN(calls, INT32_MAX), 4);
        }
    }
    free(edges.items);
}

/* The module that has main(), or else the first. */
static const char *recorded_program(const struct trace *trace)
{
    const char *program = NULL;
    for (size_t i = 0; i < trace->functions.count; i++) {
        const struct trace_function *function = &trace->functions.items[i];
        if (function->kind == FUNCTION_NATIVE && strcmp(function->name, "main") == 0)
            return function->module;
        if (function->kind == FUNCTION_NATIVE && !program)
            program = function->module;
    }
    return program;
}

/* Sets `placed` for the selected functions that have an address, and warns of the others. */
static bool choose_functions(const struct export_job *job, const uint64_t *addresses,
                             const char *program, bool *placed, struct error *error)
{
    struct profile profile = profile_build(job->selection, GROUP_NONE);
    const struct profile_row *example = NULL;
    size_t missing = 0, count = profile.rows.count;
    for (size_t i = 0; i < count; i++) {
        const struct profile_row *row = &profile.rows.items[i];
        placed[row->function] = addresses[row->function];
        missing += !placed[row->function];
        if (!placed[row->function] && (!example || row->calls > example->calls))
            example = row;
    }
    if (example && missing < count)
        job->warn("%s of the %s functions, such as %s, have no symbol of their own in %s.\n"
                  "gprof cannot show them, so their time goes to their callers. "
                  "-O0 keeps every native function's symbol.",
                  text_count(missing).text, text_count(count).text,
                  job->selection->trace->functions.items[example->function].name, program);
    profile_free(&profile);
    return missing < count ||
           fail(error, "%s has none of the selected functions.\nName the program with --program.",
                program);
}

static bool write_gmon(const struct export_job *job, struct error *error)
{
    const struct trace *trace = job->selection->trace;
    const char *program = job->program ? job->program : recorded_program(trace);
    if (!program)
        return fail(error, "gmon holds only native functions, and this trace has none.\n"
                           "Use --format callgrind or pprof.");
    struct writer writer = {.out = job->out};
    if (!symbols_read(program, &writer.symbols, error))
        return false;
    writer.addresses = addresses_find(trace, &writer.symbols, program);
    bool *placed = memory_new(trace->functions.count, sizeof *placed);
    bool found = choose_functions(job, writer.addresses, program, placed, error);
    if (found) {
        struct selection visible = *job->selection;
        visible.options.functions = placed;
        static const char spare[12];
        fputs("gmon", job->out);
        write_number(&writer, 1, 4);
        fwrite(spare, 1, sizeof spare, job->out);
        write_histogram(&writer, &visible);
        write_arcs(&writer, &visible);
    }
    for (size_t i = 0; i < writer.symbols.functions.count; i++) {
        free(writer.symbols.functions.items[i].name);
        free(writer.symbols.functions.items[i].file);
    }
    free(writer.symbols.functions.items);
    free(writer.addresses);
    free(placed);
    return found;
}

const struct export_format gmon_format = {
    .name = "gmon",
    .summary = "Call graph for gprof",
    .ending = "gmon.out",
    .binary = true,
    .write = write_gmon,
};
