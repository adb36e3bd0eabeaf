/* The call graph for Graphviz: the functions with the most inclusive time, and their edges. */
#include "analysis/describe.h"
#include "analysis/edges.h"
#include "analysis/names.h"
#include "analysis/profile.h"
#include "analysis/shorten.h"
#include "base/text.h"
#include "export/export.h"

/* Graphviz refuses a string of more than 16 kB. */
enum { NAME_WIDTH = 60, LINE_WIDTH = 160, TOOLTIP_WIDTH = 500 };

/* Inside quotes, Graphviz expands backslash escapes and HTML entities. */
static void write_text(FILE *out, const char *text, size_t width)
{
    char *whole = text_printable(text), *printable = shorten_to_fit(whole, width);
    free(whole);
    for (const char *at = printable; *at; at++) {
        if (*at == '"' || *at == '\\')
            putc('\\', out);
        putc(*at, out);
        if (*at == '&')
            fputs("amp;", out);
    }
    free(printable);
}

static void write_calls(FILE *out, uint64_t calls, bool is_estimated)
{
    fprintf(out, "%s%s call%s", is_estimated ? "~" : "", text_count(calls).text,
            calls == 1 ? "" : "s");
}

static double share(uint64_t ns, uint64_t total)
{
    return total ? (double)ns / (double)total : 0;
}

static void write_node(const struct export_job *job, const struct profile_row *row, uint64_t total)
{
    FILE *out = job->out;
    const struct trace_function *function = &job->selection->trace->functions.items[row->function];
    uint64_t inclusive = times_get(row->inclusive, job->selection->time);
    uint64_t exclusive = times_get(row->exclusive, job->selection->time);
    fprintf(out, "  f%u [label=\"", row->function);
    write_text(out, function->name, NAME_WIDTH);
    fputs("\\n", out);
    if (function_is_counted(function))
        write_calls(out, row->calls, row->has_unknown_calls);
    else
        fputs("sampled", out);
    fprintf(out, "\\ntotal %s (%.1f%%)\\nself %s (%.1f%%)\", tooltip=\"",
            text_duration(inclusive).text, 100 * share(inclusive, total),
            text_duration(exclusive).text, 100 * share(exclusive, total));
    write_text(out, function->name, TOOLTIP_WIDTH);
    putc(' ', out);
    write_text(out, function->file, TOOLTIP_WIDTH);
    /* Guest functions are green and the rest orange, deeper with more time of their own. */
    fprintf(out, ":%u\", fillcolor=\"%.2f %.3f 1\"%s];\n", function->line,
            function->kind == FUNCTION_GUEST ? 0.38 : 0.07,
            MIN(0.06 + 2.5 * share(exclusive, total), 0.7),
            !row->is_estimated ? "" : ", style=\"filled,rounded,dashed\"");
}

static void write_edge(const struct export_job *job, const struct edge *edge, uint64_t total)
{
    uint64_t ns = times_get(edge->inclusive, job->selection->time);
    fprintf(job->out, "  f%u -> f%u [label=\" ", edge->caller, edge->callee);
    if (function_is_counted(&job->selection->trace->functions.items[edge->callee])) {
        write_calls(job->out, edge->calls, edge->is_estimated);
        fputs("\\n ", job->out);
    }
    fprintf(job->out, "%s\", penwidth=%.2f%s];\n", text_duration(ns).text, 1 + 5 * share(ns, total),
            edge->is_estimated ? ", style=dashed" : "");
}

static void write_caption(const struct export_job *job, size_t drawn, size_t functions)
{
    const struct trace *trace = job->selection->trace;
    char *command = describe_command(&trace->files.items[0]);
    fputs("  label=\"", job->out);
    write_text(job->out, command, LINE_WIDTH);
    free(command);
    fprintf(job->out, "\\n%s time; %s of %s functions",
            job->selection->time == TIME_CPU ? "CPU" : "Wall", text_count(drawn).text,
            text_count(functions).text);
    owned_texts remarks = describe_remarks(trace);
    for (size_t i = 0; i < MIN(remarks.count, 10); i++) {
        fputs("\\n", job->out);
        write_text(job->out, remarks.items[i], LINE_WIDTH);
    }
    owned_texts_free(remarks);
    fputs("\";\n", job->out);
}

static bool write_dot(const struct export_job *job, struct error *error)
{
    (void)error;
    const struct selection *selection = job->selection;
    struct profile profile = profile_build(selection, GROUP_NONE);
    struct edges edges = edges_build(selection);
    size_t count = profile.rows.count, kept = job->nodes ? MIN(job->nodes, count) : count;
    if (kept < count)
        job->warn("drawing the %s of %s functions that have the most time. --nodes 0 draws all.",
                  text_count(kept).text, text_count(count).text);
    profile_sort_by_inclusive(&profile, selection->time);

    fputs("digraph calls {\n  labelloc=t; fontname=Helvetica;\n"
          "  node [shape=box, style=\"filled,rounded\", fontname=Helvetica, fontsize=11];\n"
          "  edge [color=gray45, fontname=Helvetica, fontsize=9];\n",
          job->out);
    write_caption(job, kept, count);
    uint64_t total = times_get(profile.total, selection->time);
    bool *drawn = memory_new(selection->trace->functions.count, sizeof *drawn);
    for (size_t i = 0; i < kept; i++) {
        write_node(job, &profile.rows.items[i], total);
        drawn[profile.rows.items[i].function] = true;
    }
    for (size_t i = 0; i < edges.count; i++) {
        const struct edge *edge = &edges.items[i];
        if (edge->caller != NO_FUNCTION && drawn[edge->caller] && drawn[edge->callee])
            write_edge(job, edge, total);
    }
    fputs("}\n", job->out);
    free(drawn);
    free(edges.items);
    profile_free(&profile);
    return true;
}

const struct export_format dot_format = {
    .name = "dot",
    .summary = "Call graph for Graphviz",
    .ending = ".dot",
    .write = write_dot,
};
