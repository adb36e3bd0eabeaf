/* Turns selectors into a selection. filter.c replays it. */
#include "analysis/selection.h"

#include <stdio.h>
#include <string.h>

#include "analysis/glob.h"
#include "analysis/names.h"
#include "analysis/near.h"
#include "analysis/where.h"
#include "base/text.h"

/* One kind of thing that a pattern picks from the functions or the threads. */
struct subject {
    const char *noun;
    bool of_threads;
    /* NULL for functions, of which a name means those that it fits best. */
    bool (*matches)(const struct trace *trace, size_t index, const char *pattern);
    const char *(*name)(const struct trace *trace, size_t index);
};

static const char *function_name(const struct trace *trace, size_t index)
{
    return trace->functions.items[index].short_name;
}

static const char *file_name(const struct trace *trace, size_t index)
{
    return text_base_name(trace->functions.items[index].file);
}

static bool file_matches(const struct trace *trace, size_t index, const char *pattern)
{
    return glob_matches_path(pattern, trace->functions.items[index].file);
}

static bool id_or_name_matches(const char *pattern, uint32_t id, const char *name)
{
    char digits[16];
    sprintf(digits, "%u", id);
    return strcmp(pattern, digits) == 0 || glob_matches(pattern, name);
}

static const char *thread_name(const struct trace *trace, size_t index)
{
    return trace->threads.items[index].name;
}

static bool thread_matches(const struct trace *trace, size_t index, const char *pattern)
{
    return id_or_name_matches(pattern, trace->threads.items[index].tid, thread_name(trace, index));
}

static const char *process_name(const struct trace *trace, size_t thread)
{
    return trace->processes.items[trace->threads.items[thread].process].name;
}

static bool process_matches(const struct trace *trace, size_t thread, const char *pattern)
{
    uint32_t pid = trace->processes.items[trace->threads.items[thread].process].pid;
    return id_or_name_matches(pattern, pid, process_name(trace, thread));
}

static const struct subject functions = {"function", false, NULL, function_name},
                            files = {"source file", false, file_matches, file_name},
                            threads = {"thread", true, thread_matches, thread_name},
                            processes = {"process", true, process_matches, process_name};

static bool *all_of(size_t count)
{
    return memset(memory_new(count, sizeof(bool)), true, count);
}

/* If there are patterns, clears `kept` where "some pattern matches" differs from `wanted`.
 * Without `error`, a pattern may match nothing. */
static bool narrow(bool *kept, const struct trace *trace, const struct subject *subject,
                   text_list patterns, bool wanted, struct error *error)
{
    size_t count = subject->of_threads ? trace->threads.count : trace->functions.count;
    bool *matched = memory_new(count, sizeof *matched);
    bool found = true;
    for (size_t p = 0; p < patterns.count && found; p++) {
        found = !error;
        if (!subject->matches)
            found |= names_select(trace, patterns.items[p], matched);
        for (size_t i = 0; i < count && subject->matches; i++)
            if (subject->matches(trace, i, patterns.items[p]))
                found = matched[i] = true;
        if (found)
            continue;
        struct near near = near_begin(patterns.items[p], subject != &functions);
        for (size_t i = 0; i < count; i++)
            near_consider(&near, subject->name(trace, i));
        fail(error, "no %s matches '%s'%s.", subject->noun, patterns.items[p],
             subject->of_threads ? "; `ftrace info` lists the ids" : "");
        near_fail(&near, error);
    }
    for (size_t i = 0; i < count && patterns.count; i++)
        kept[i] &= matched[i] == wanted;
    free(matched);
    return found;
}

static bool narrow_to_kind(bool *kept, const struct trace *trace, enum frame_kinds frames,
                           struct error *error)
{
    bool found = frames == FRAMES_BOTH;
    for (size_t i = 0; i < trace->functions.count && frames != FRAMES_BOTH; i++) {
        if ((trace->functions.items[i].kind == FUNCTION_GUEST) == (frames == FRAMES_GUEST))
            found = true;
        else
            kept[i] = false;
    }
    return found || fail(error, "the trace has no %s frames. Leave out --frames.",
                         frames == FRAMES_GUEST ? "guest" : "native");
}

static bool check_times(const struct trace *trace, const struct selectors *selectors,
                        struct error *error)
{
    if (trace->counts_only && (selectors->from_ns || selectors->to_ns || selectors->depth ||
                               selectors->min_duration_ns || selectors->under.count))
        return fail(error, "a trace recorded with --mode count has no times or stacks, which "
                           "--from, --to, --min-duration, --depth and --under need.");
    if (selectors->to_ns && selectors->to_ns <= selectors->from_ns)
        return fail(error, "the window is empty: --to must be later than --from.");
    if (selectors->from_ns > trace->duration_ns)
        return fail(error, "--from %s is past the end of the trace, which lasts %s.",
                    text_duration((double)selectors->from_ns).text,
                    text_duration((double)trace->duration_ns).text);
    return true;
}

bool selection_init(struct selection *selection, struct trace *trace,
                    const struct selectors *selectors, enum selection_use use, struct error *error)
{
    size_t count = trace->functions.count;
    bool *shown = all_of(count), *framed = all_of(count);
    bool *under = selectors->under.count ? all_of(count) : NULL;
    bool *kept_threads = all_of(trace->threads.count);
    struct error *unmatched = selectors->may_match_nothing ? NULL : error;
    bool valid = check_times(trace, selectors, error) &&
                 narrow(shown, trace, &functions, selectors->functions, true, unmatched) &&
                 narrow(shown, trace, &files, selectors->files, true, unmatched) &&
                 narrow(framed, trace, &functions, selectors->hidden, false, unmatched) &&
                 narrow_to_kind(framed, trace, selectors->frames, error) &&
                 (!under || narrow(under, trace, &functions, selectors->under, true, unmatched)) &&
                 narrow(kept_threads, trace, &threads, selectors->threads, true, unmatched) &&
                 narrow(kept_threads, trace, &processes, selectors->processes, true, unmatched);

    struct where *where = NULL;
    if (valid && selectors->where.count) {
        where = where_parse(trace, selectors->where.items, selectors->where.count,
                            selectors->may_match_nothing, error);
        valid = where != NULL;
    }

    bool hides_any = false, has_hiders = false;
    for (size_t i = 0; i < count; i++) {
        shown[i] &= framed[i];
        if (use == SELECT_FRAMES)
            framed[i] = shown[i];
        if (under && under[i])
            framed[i] = true;
        hides_any |= !framed[i];
        has_hiders |= framed[i] && trace->functions.items[i].may_hide_callers;
    }
    if (!hides_any) {
        free(framed);
        framed = NULL;
    }
    uint32_t depth = (uint32_t)MIN(selectors->depth, UINT32_MAX);
    *selection = (struct selection){
        .trace = trace,
        .time = selectors->time != TIME_NOT_GIVEN ? selectors->time
                : trace->has_samples              ? TIME_CPU
                                                  : TIME_WALL,
        .call_time = selectors->time == TIME_CPU ? TIME_CPU : TIME_WALL,
        .shown = shown,
        .options = {.threads = kept_threads,
                    .functions = framed,
                    .max_depth = under || where ? 0 : depth,
                    .from_ns = selectors->from_ns || selectors->to_ns ? selectors->from_ns
                                                                      : trace->whole_from_ns,
                    .to_ns = selectors->to_ns,
                    .raw = selectors->raw,
                    /* A bridge is an estimate, and must not decide which calls are counted. */
                    .without_bridges = depth && !has_hiders},
        .min_duration_ns = selectors->min_duration_ns,
        .under = under,
        .where = where,
        .depth_under = under || where ? depth : 0,
    };
    if (!valid)
        selection_free(selection);
    return valid;
}

void selection_free(struct selection *selection)
{
    free((void *)selection->shown);
    free((void *)selection->under);
    where_free(selection->where);
    free((void *)selection->options.threads);
    free((void *)selection->options.functions);
    *selection = (struct selection){0};
}

uint64_t selection_end_ns(const struct selection *selection)
{
    uint64_t to_ns = selection->options.to_ns;
    return MIN(to_ns ? to_ns : UINT64_MAX, selection->trace->duration_ns);
}

double selection_resolution_ns(const struct selection *selection)
{
    double resolution = 0;
    for (size_t i = 0; i < selection->trace->files.count; i++) {
        const struct trace_file *file = &selection->trace->files.items[i];
        resolution = MAX(resolution, MAX(file->resolution_ns, (double)file->error_ns));
    }
    return resolution;
}
