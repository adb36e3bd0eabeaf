#include "cli/input_files.h"

#include "analysis/profile_cache.h"
#include "cli/input.h"
#include "present/message.h"
#include "present/progress.h"

static struct trace *read_outline(const char *const *paths, size_t count)
{
    struct trace *outline = trace_outline_begin();
    for (size_t i = 0; i < count; i++) {
        struct trace *part = input_open_trace(&paths[i], 1);
        free(trace_outline_add(outline, part));
        trace_close(part);
    }
    trace_outline_end(outline);
    return outline;
}

/* Exits if a selector fits no file. The result says where each file lies in a window. */
static struct trace *check_selectors(const char *const *paths, size_t count)
{
    const struct selectors *given = &input_selectors;
    struct trace *trace = given->threads.count || given->processes.count || given->where.count
                              ? input_open_trace(paths, count)
                              : read_outline(paths, count);
    struct selection selection;
    struct error error;
    if (!input_select(&selection, trace, SELECT_ROWS, &error))
        die("%s", error.message);
    selection_free(&selection);
    return trace;
}

struct progress {
    size_t file, count;
};

static bool show_progress(void *context, double done)
{
    const struct progress *progress = context;
    return progress_show(NULL, ((double)progress->file + done) / (double)progress->count);
}

/* A file that the selectors leave nothing of still counts, with a profile of zeros. */
static void add_file(struct merge *merge, const char *path, uint64_t start_ns,
                     struct progress *progress)
{
    struct selectors selectors = input_selectors;
    selectors.may_match_nothing = true;
    bool is_too_late = selectors.to_ns && selectors.to_ns <= start_ns;
    selectors.from_ns -= MIN(selectors.from_ns, start_ns);
    selectors.to_ns -= MIN(selectors.to_ns, start_ns);
    struct trace *part = input_open_trace(&path, 1);
    struct selection selection = {0};
    struct profile profile = {0};
    struct error error;
    if (!is_too_late && selection_init(&selection, part, &selectors, SELECT_ROWS, &error)) {
        selection.options.progress = show_progress;
        selection.options.progress_context = progress;
        profile = profile_cached(&selection, GROUP_NONE);
    }
    selection.trace = part;
    merge_add(merge, &selection, &profile);
    selection_free(&selection);
    trace_close(part);
}

struct profile input_files_merge(const char *const *paths, size_t count, struct merge *merge,
                                 struct selection *selection)
{
    struct trace *placed =
        input_has_selectors() || input_selectors.depth ? check_selectors(paths, count) : NULL;
    merge->outline = trace_outline_begin();
    for (size_t i = 0; i < count; i++)
        add_file(merge, paths[i], placed ? placed->files.items[i].start_ns : 0,
                 &(struct progress){i, count});
    trace_close(placed);
    struct profile profile =
        merge_end(merge, input_selectors.time == TIME_CPU ? TIME_CPU : TIME_WALL);
    struct selectors selectors = input_selectors;
    selectors.may_match_nothing = true;
    selectors.where.count = 0;
    struct error error;
    if (!selection_init(selection, merge->outline, &selectors, SELECT_ROWS, &error))
        die("%s", error.message);
    return profile;
}
