#include "view/document.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/describe.h"
#include "analysis/diff.h"
#include "base/text.h"
#include "view/source.h"

extern const char view_page[];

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

static void write_summary(const struct view *view, const struct selection *selection,
                          const char *id, bool is_served, FILE *out)
{
    const struct trace *trace = selection->trace;
    owned_texts commands = {0}, endings = {0}, paths = {0};
    bool has_gaps = false;
    uint64_t error_ns = 0, worst_error_ns = 0;
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = &trace->files.items[i];
        *ARRAY_ADD(commands) = describe_command(file);
        *ARRAY_ADD(paths) = text_printable(file->path);
        *ARRAY_ADD(endings) =
            file->has_exit_status && file->exit_status ? describe_ending(file) : memory_text("", 0);
        if (file->clock == TRACE_CLOCK_SAMPLED)
            error_ns = MAX(error_ns, MAX(file->error_ns, 1));
        has_gaps |= file->ring || file->regions_only;
        worst_error_ns = MAX(worst_error_ns, file->worst_error_ns);
    }
    fprintf(out,
            "<script type=\"application/json\" id=\"%s\">{\"complete\":%s,\"countsOnly\":%s,"
            "\"raw\":%s,\"hasGaps\":%s,\"hasSamples\":%s,\"served\":%s,\"from\":%" PRIu64
            ",\"to\":%" PRIu64 ",\"time\":\"%s\",\"error\":%" PRIu64 ",\"worstError\":%" PRIu64
            ",\"resolution\":%.3f,\"fullCalls\":%d,\"files\":",
            id, boolean(trace->complete), boolean(trace->counts_only),
            boolean(selection->options.raw), boolean(has_gaps), boolean(trace->has_samples),
            boolean(is_served), selection->options.from_ns, selection->options.to_ns,
            selection->time == TIME_CPU ? "cpu" : "wall", error_ns, worst_error_ns,
            selection_resolution_ns(selection), DIGEST_FULL_CALLS);
    text_write_json(out, view->files);
    fputs(",\"selectors\":", out);
    text_write_json(out, view->selectors);
    write_texts(out, "commands", commands);
    write_texts(out, "paths", paths);
    write_texts(out, "endings", endings);
    write_texts(out, "remarks", describe_remarks(trace));
    fputs("}</script>\n", out);
}

static size_t write_section(FILE *out, const char *id, const struct bytes *section)
{
    pack_write(out, id, section);
    return section->count;
}

static size_t write_and_free(FILE *out, const char *id, struct bytes section)
{
    write_section(out, id, &section);
    free(section.items);
    return section.count;
}

/* The rows of each function that ran in both. */
static struct bytes section_of_pairs(const struct view *view, const struct digest *old,
                                     const struct digest *new)
{
    struct diff diff = diff_build(view->old, view->selection,
                                  &(struct diff_limits){.calls_percent = -1, .time_percent = -1});
    struct pack_table table = {0};
    for (size_t i = 0; i < diff.rows.count; i++) {
        const struct diff_row *row = &diff.rows.items[i];
        if (!row->old.function || !row->new.function)
            continue;
        uint32_t before = old->row_of.items[row->old.function - view->old->trace->functions.items];
        uint32_t after =
            new->row_of.items[row->new.function - view->selection->trace->functions.items];
        if (before != NO_ROW && after != NO_ROW)
            PACK_ROW(&table, before, after);
    }
    free(diff.rows.items);
    struct bytes section = {0};
    pack_table(&section, &table);
    pack_compress(&section);
    return section;
}

static size_t write_old_run(const struct view *view, const struct digest *new, FILE *out)
{
    struct digest old = digest_get(view->old, false);
    size_t size = write_section(out, "old-functions-data", &old.functions);
    size += write_section(out, "old-tree-data", &old.tree);
    size += write_and_free(out, "pairs-data", section_of_pairs(view, &old, new));
    write_summary(view, view->old, "old-summary", false, out);
    digest_free(&old);
    return size;
}

uint64_t document_write(const struct view *view, const struct digest *digest, bool is_served,
                        FILE *out)
{
    const struct trace *trace = view->selection->trace;
    fputs(view_page, out);
    size_t size = write_section(out, "functions-data", &digest->functions);
    if (!trace->counts_only) {
        size += write_section(out, "tree-data", &digest->tree);
        size += write_section(out, "spans-data", &digest->spans);
        size += write_and_free(out, "threads-data",
                               section_of_threads(view->selection, digest->row_of.items));
    }
    if (view->embeds_source)
        size += write_and_free(out, "source-data", source_section(trace, digest, EVERY_ROW));
    if (view->old)
        size += write_old_run(view, digest, out);
    write_summary(view, view->selection, "summary", is_served, out);
    return strlen(view_page) + size * 4 / 3;
}

struct view_result view_write(const struct view *view, FILE *out)
{
    struct digest digest = digest_get(view->selection, false);
    struct view_result result = {document_write(view, &digest, false, out), digest.merges};
    digest_free(&digest);
    return result;
}
