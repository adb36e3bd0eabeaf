#include "present/result.h"

#include <string.h>

#include "base/text.h"
#include "present/json.h"
#include "present/output.h"
#include "present/progress.h"

void result_begin(void)
{
    progress_clear();
    if (output_format == FORMAT_JSON)
        json_open(NULL, '{');
}

/* What qualifies the figures of one trace or two. */
struct caveats {
    text_list problems, notes;
    uint64_t error_ns, worst_error_ns, excluded, demoted;
    bool has_samples;
};

static void add_distinct(text_list *list, const char *const *sentences, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t at = 0;
        while (at < list->count && strcmp(list->items[at], sentences[i]) != 0)
            at++;
        if (at == list->count)
            *ARRAY_ADD(*list) = sentences[i];
    }
}

static void add_caveats(struct caveats *caveats, const struct trace *trace)
{
    for (size_t i = 0; i < trace->files.count; i++) {
        const struct trace_file *file = &trace->files.items[i];
        add_distinct(&caveats->problems, file->problems.items, file->problems.count);
        add_distinct(&caveats->notes, file->notes.items, file->notes.count);
        caveats->error_ns = MAX(caveats->error_ns, file->error_ns);
        caveats->worst_error_ns = MAX(caveats->worst_error_ns, file->worst_error_ns);
    }
    uint64_t excluded = 0, demoted = 0;
    for (size_t i = 0; i < trace->functions.count; i++) {
        excluded += trace->functions.items[i].excluded;
        demoted += trace->functions.items[i].is_demoted;
    }
    caveats->demoted = MAX(caveats->demoted, demoted);
    caveats->has_samples |= trace->has_samples;
    caveats->excluded = MAX(caveats->excluded, excluded);
}

void result_end(const struct selection *selection)
{
    result_end_both(selection, selection);
}

void result_end_both(const struct selection *old, const struct selection *new)
{
    struct caveats caveats = {0};
    add_caveats(&caveats, old->trace);
    add_caveats(&caveats, new->trace);
    if (caveats.worst_error_ns)
        output_note("Sampled clock: a timestamp is within %s for 99%% of the run, and %s at worst.",
                    text_duration((double)caveats.error_ns).text,
                    text_duration((double)caveats.worst_error_ns).text);
    if (caveats.excluded)
        output_note("Functions left out of the recording: %s. Their time is %s.",
                    text_count(caveats.excluded).text,
                    caveats.has_samples ? "estimated from samples" : "in their callers'");
    if (caveats.demoted)
        output_note("Functions that the budget had counted and not timed: %s. Their calls are "
                    "exact, and their times are estimated.",
                    text_count(caveats.demoted).text);
    for (size_t i = 0; i < caveats.notes.count; i++)
        output_note("%s", caveats.notes.items[i]);
    if (output_format == FORMAT_JSON) {
        json_bool("complete", old->trace->complete && new->trace->complete);
        json_texts("problems", caveats.problems.items, caveats.problems.count);
        json_texts("notes", caveats.notes.items, caveats.notes.count);
        json_text("time", new->time == TIME_CPU ? "cpu" : "wall");
        json_bool("raw", new->options.raw);
        json_real("resolution_ns", MAX(selection_resolution_ns(old), selection_resolution_ns(new)));
        json_count("clock_error_ns", caveats.error_ns);
        json_count("worst_clock_error_ns", caveats.worst_error_ns);
        json_close();
    }
    free(caveats.problems.items);
    free(caveats.notes.items);
}
