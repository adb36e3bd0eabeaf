#include "view/view.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "view/sections.h"

extern const char view_page[];

/* In base64 and with the page's code, DATA_SIZE comes to under 10 MB. The functions are never cut,
 * the tree takes what they leave but for TIMELINE_SHARE, and the timeline has the rest. */
enum { DATA_SIZE = 7300000, TIMELINE_SHARE = 2000000 };
enum { MAX_NODES = 1000000, MIN_NODES = 50000, MAX_SPANS = 600000, MIN_SPANS = 150000 };

static struct bytes fit_tree(const struct selection *selection, const uint32_t *row_of, size_t used)
{
    struct tree tree = tree_build(selection, false);
    struct bytes section = {0};
    for (size_t nodes = MIN(tree.count, MAX_NODES);; nodes = nodes * 3 / 4) {
        free(section.items);
        section = section_of_tree(&tree, nodes, row_of);
        if (used + section.count <= DATA_SIZE - TIMELINE_SHARE || nodes <= MIN_NODES)
            break;
    }
    free(tree.items);
    return section;
}

static struct bytes fit_timeline(const struct selection *selection, const uint32_t *row_of,
                                 size_t used)
{
    struct highlights highlights = highlights_find(selection);
    struct timeline timeline = timeline_build(selection, &highlights, MAX_SPANS);
    struct bytes section = {0};
    for (size_t spans = timeline.span_count;; spans = MAX(spans * 2 / 3, MIN_SPANS)) {
        timeline_shrink(&timeline, spans);
        free(section.items);
        section = section_of_timeline(selection->trace, &timeline, &highlights, row_of);
        if (used + section.count <= DATA_SIZE || spans <= MIN_SPANS)
            break;
    }
    timeline_free(&timeline);
    free(highlights.items);
    return section;
}

static void write_texts(FILE *out, const char *key, owned_texts texts)
{
    fprintf(out, ",\"%s\":[", key);
    for (size_t i = 0; i < texts.count; i++) {
        fputs(i ? "," : "", out);
        text_write_json(out, texts.items[i]);
    }
    putc(']', out);
    owned_texts_free(texts);
}

static const char *boolean(bool value)
{
    return value ? "true" : "false";
}

static void write_summary(const struct selection *selection, const char *arguments, FILE *out)
{
    const struct trace *trace = selection->trace;
    owned_texts commands = {0}, endings = {0};
    uint64_t error_ns = 0, worst_error_ns = 0;
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = &trace->files.items[i];
        *ARRAY_ADD(commands) = describe_command(file);
        if (file->has_exit_status && file->exit_status)
            *ARRAY_ADD(endings) = describe_ending(file);
        if (file->clock == TRACE_CLOCK_SAMPLED)
            error_ns = MAX(error_ns, MAX(file->error_ns, 1));
        worst_error_ns = MAX(worst_error_ns, file->worst_error_ns);
    }
    fprintf(out,
            "<script type=\"application/json\" id=\"summary\">{\"complete\":%s,\"countsOnly\":%s,"
            "\"raw\":%s,\"windowed\":%s,\"time\":\"%s\",\"error\":%" PRIu64
            ",\"worstError\":%" PRIu64 ",\"resolution\":%.0f,\"fullCalls\":%d,\"arguments\":",
            boolean(trace->complete), boolean(trace->counts_only), boolean(selection->options.raw),
            boolean(selection->options.from_ns || selection->options.to_ns),
            selection->time == TIME_CPU ? "cpu" : "wall", error_ns, worst_error_ns,
            selection_resolution_ns(selection), MIN_SPANS);
    text_write_json(out, arguments);
    write_texts(out, "commands", commands);
    write_texts(out, "endings", endings);
    write_texts(out, "remarks", describe_remarks(trace));
    fputs("}</script>\n", out);
}

static struct profile profile_in(struct selection selection, enum time_kind time)
{
    selection.time = time;
    return profile_build(&selection, GROUP_NONE);
}

static size_t write_section(FILE *out, const char *id, struct bytes section)
{
    pack_write(out, id, &section);
    free(section.items);
    return section.count;
}

uint64_t view_write(const struct selection *selection, const char *arguments, FILE *out)
{
    /* A minimum duration is in the selected time, so the other would select other calls. */
    struct profile own = profile_build(selection, GROUP_NONE), other = {0};
    if (!selection->min_duration_ns)
        other = profile_in(*selection, selection->time == TIME_CPU ? TIME_WALL : TIME_CPU);
    uint32_t *row_of = memory_new(selection->trace->functions.count, sizeof *row_of);
    for (size_t i = 0; i < own.rows.count; i++)
        row_of[own.rows.items[i].function] = i;

    fputs(view_page, out);
    size_t used =
        write_section(out, "functions-data", section_of_functions(selection, &own, &other, row_of));
    profile_free(&own);
    profile_free(&other);
    if (!selection->trace->counts_only) {
        used += write_section(out, "tree-data", fit_tree(selection, row_of, used));
        used += write_section(out, "timeline-data", fit_timeline(selection, row_of, used));
    }
    write_summary(selection, arguments, out);
    free(row_of);
    return strlen(view_page) + used * 4 / 3;
}
