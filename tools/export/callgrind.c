/* The Callgrind format, for callgrind_annotate and KCachegrind. */
#include <inttypes.h>
#include <string.h>

#include "analysis/describe.h"
#include "analysis/edges.h"
#include "analysis/profile.h"
#include "base/text.h"
#include "export/export.h"

struct writer {
    const struct trace *trace;
    FILE *out;
    owned_texts labels;
    bool *named; /* by function: the file has defined its number */
};

static void write_field(const struct writer *writer, const char *prefix, const char *key,
                        uint32_t function, const char *text)
{
    fprintf(writer->out, "%s%s=(%u)", prefix, key, function + 1);
    if (!writer->named[function]) {
        /* callgrind_annotate removes its folder from the front of a function's file, but not of a
         * callee's, and would take them for two. It does not see its folder in "/./home". */
        bool is_source = strcmp(key, "fl") == 0 || strcmp(key, "fi") == 0;
        fputs(is_source && *text == '/' ? " /." : " ", writer->out);
        text_write_printable(writer->out, *text ? text : "???");
    }
    putc('\n', writer->out);
}

/* The prefix is "c" for a callee. Returns the function's line. */
static uint32_t write_place(struct writer *writer, const char *prefix, uint32_t index)
{
    const struct trace_function *function = &writer->trace->functions.items[index];
    write_field(writer, prefix, "ob", index, function->module);
    write_field(writer, prefix, *prefix ? "fi" : "fl", index, function->file);
    write_field(writer, prefix, "fn", index, writer->labels.items[index]);
    writer->named[index] = true;
    return function->line;
}

static void write_times(FILE *out, struct times times, enum time_kind first)
{
    fprintf(out, " %" PRIu64 " %" PRIu64 "\n", times_get(times, first),
            times_get(times, first == TIME_CPU ? TIME_WALL : TIME_CPU));
}

static void write_header(const struct selection *selection, const struct profile *profile,
                         FILE *out)
{
    const struct trace *trace = selection->trace;
    char *command = describe_command(&trace->files.items[0]);
    fprintf(out, "# callgrind format\nversion: 1\ncreator: ftrace " FTRACE_VERSION "\ncmd: %s\n",
            command);
    free(command);
    owned_texts remarks = describe_remarks(trace);
    for (size_t i = 0; i < remarks.count; i++)
        fprintf(out, "desc: %s\n", remarks.items[i]);
    owned_texts_free(remarks);
    fputs("positions: line\n", out);
    if (trace->counts_only) {
        fprintf(out, "events: Calls\nsummary: %" PRIu64 "\n", profile->calls);
        return;
    }
    fprintf(out, "event: Wall : Wall time (ns)\nevent: CPU : CPU time (ns)\nevents: %s\nsummary:",
            selection->time == TIME_CPU ? "CPU Wall" : "Wall CPU");
    write_times(out, profile->total, selection->time);
}

/* Readers take a function's inclusive time to be the sum over its callers, so a recursive call adds
 * none. They take the cost after "calls=0" for the caller's own, so such an edge is left out. */
static void write_calls(struct writer *writer, const struct selection *selection)
{
    struct edges edges = edges_build(selection);
    uint32_t line = 0;
    for (size_t i = 0; i < edges.count; i++) {
        const struct edge *edge = &edges.items[i];
        if (!i || edge->caller != edge[-1].caller) {
            putc('\n', writer->out);
            line = edge->caller == NO_FUNCTION ? 0 : write_place(writer, "", edge->caller);
            if (edge->caller == NO_FUNCTION)
                fputs("ob=???\nfl=???\nfn=<root>\n", writer->out);
        }
        if (!edge->calls)
            continue;
        uint32_t target = write_place(writer, "c", edge->callee);
        fprintf(writer->out, "calls=%" PRIu64 " %u\n%u", edge->calls, target, line);
        write_times(writer->out, edge->outermost, selection->time);
    }
    free(edges.items);
}

static bool write_callgrind(const struct export_job *job, struct error *error)
{
    (void)error;
    const struct trace *trace = job->selection->trace;
    struct profile profile = profile_build(job->selection, GROUP_NONE);
    struct writer writer = {trace, job->out, describe_functions(trace, KEY_NAME_AND_FILE),
                            memory_new(trace->functions.count, sizeof(bool))};
    write_header(job->selection, &profile, job->out);
    for (size_t i = 0; i < profile.rows.count; i++) {
        const struct profile_row *row = &profile.rows.items[i];
        putc('\n', job->out);
        fprintf(job->out, "%u", write_place(&writer, "", row->function));
        if (trace->counts_only)
            fprintf(job->out, " %" PRIu64 "\n", row->calls);
        else
            write_times(job->out, row->exclusive, job->selection->time);
    }
    if (!trace->counts_only)
        write_calls(&writer, job->selection);
    owned_texts_free(writer.labels);
    free(writer.named);
    profile_free(&profile);
    return true;
}

const struct export_format callgrind_format = {
    .name = "callgrind",
    .summary = "Call graph for KCachegrind and callgrind_annotate",
    .ending = ".callgrind",
    .takes_counts = true,
    .write = write_callgrind,
};
