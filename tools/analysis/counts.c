#include "analysis/counts.h"

#include <string.h>

#include "analysis/profile.h"
#include "base/text.h"

static struct selection without_samples(const struct selection *selection)
{
    struct selection timed = *selection;
    timed.options.timed_only = true;
    return timed;
}

struct counts counts_build(const struct selection *selection)
{
    struct counts counts = {selection, untimed_find(selection), names_index(selection->trace),
                            .calls =
                                memory_new(selection->trace->functions.count, sizeof(uint64_t))};
    struct selection timed = without_samples(selection);
    struct profile profile = profile_build(&timed, GROUP_NONE);
    for (size_t i = 0; i < profile.rows.count; i++)
        counts.calls[profile.rows.items[i].function] = profile.rows.items[i].calls;
    profile_free(&profile);
    return counts;
}

const struct edges *counts_edges(struct counts *counts)
{
    struct selection timed = without_samples(counts->selection);
    if (!counts->edges.items)
        counts->edges = edges_build(&timed);
    return &counts->edges;
}

static bool find_counted(const struct counts *counts, const char *text, size_t length,
                         function_list *list, struct error *error)
{
    char *name = text_trimmed(text, length);
    bool found = names_find_all(&counts->names, name, list, error);
    for (size_t i = 0; i < list->count && found; i++) {
        const struct trace_function *function =
            &counts->selection->trace->functions.items[list->items[i]];
        const char *which = list->count > 1 ? function->name : name;
        if (!function_is_counted(function))
            found = fail(error, "the count of '%s' is not known: %s.", which,
                         function->excluded ? "--include or --exclude left it out of the recording"
                                            : "it was only sampled. Build it with the plugin");
        else if (!counts->selection->shown[list->items[i]])
            found = fail(error, "the selectors leave '%s' out, so it has no count.", which);
    }
    free(name);
    return found;
}

const char *counts_arrow(const struct counts *counts, const char *subject)
{
    const char *arrow = name_find_arrow(subject);
    function_list whole = arrow ? names_matches(&counts->names, subject) : (function_list){0};
    free(whole.items);
    return whole.count ? NULL : arrow;
}

static bool sum_edges(struct counts *counts, function_list callers, function_list callees,
                      uint64_t *calls, struct error *error)
{
    for (size_t i = 0; i < callers.count * callees.count; i++) {
        uint64_t part;
        if (!edges_exact_calls(counts_edges(counts), counts->selection->trace, &counts->untimed,
                               callers.items[i / callees.count], callees.items[i % callees.count],
                               &part, error))
            return false;
        *calls += part;
    }
    return true;
}

bool counts_find(struct counts *counts, const char *subject, uint64_t *calls, struct error *error)
{
    const char *arrow = counts_arrow(counts, subject), *callee = arrow ? arrow + 2 : subject;
    if (arrow && counts->selection->trace->counts_only)
        return fail(error,
                    "a trace recorded with --mode count does not say who called whom. "
                    "Record without it to check '%s'.",
                    subject);
    function_list callers = {0}, callees = {0};
    bool found =
        (!arrow || find_counted(counts, subject, (size_t)(arrow - subject), &callers, error)) &&
        find_counted(counts, callee, strlen(callee), &callees, error);
    *calls = 0;
    for (size_t i = 0; i < callees.count && found && !arrow; i++) {
        *calls += counts->calls[callees.items[i]];
        if (counts->untimed.calls && counts->untimed.is_unknown[callees.items[i]])
            found = fail(error,
                         "the count of '%s' is not known for these selectors: calls that were not "
                         "timed have no stack, length or exact time. Leave out --under, --depth, "
                         "--from, --to and --min-duration, or record without --budget.",
                         subject);
    }
    found = found && (!arrow || sum_edges(counts, callers, callees, calls, error));
    free(callers.items);
    free(callees.items);
    return found;
}

static int most_calls_first(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    return a->calls != b->calls ? larger_first(a->calls, b->calls)
                                : larger_first(b->caller, a->caller);
}

struct edges counts_callers(struct counts *counts, const char *subject)
{
    struct edges callers = {0};
    const struct trace *trace = counts->selection->trace;
    if (trace->counts_only)
        return callers;
    const char *arrow = counts_arrow(counts, subject), *callee = arrow ? arrow + 2 : subject;
    char *name = text_trimmed(callee, strlen(callee));
    function_list callees = names_matches(&counts->names, name);
    bool *is_callee = memory_new(trace->functions.count, sizeof *is_callee);
    for (size_t i = 0; i < callees.count; i++)
        is_callee[callees.items[i]] = true;
    const struct edges *edges = counts_edges(counts);
    bool is_estimated = false;
    for (const struct edge *edge = edges->items; edge < edges->items + edges->count; edge++) {
        if (!is_callee[edge->callee] || !edge->calls)
            continue;
        is_estimated |= edge->is_estimated;
        if (callers.count && callers.items[callers.count - 1].caller == edge->caller)
            callers.items[callers.count - 1].calls += edge->calls;
        else
            *ARRAY_ADD(callers) = *edge;
    }
    if (is_estimated || (callers.count == 1 && callers.items->caller == NO_FUNCTION))
        callers.count = 0;
    if (callers.count)
        qsort(callers.items, callers.count, sizeof *callers.items, most_calls_first);
    free(is_callee);
    free(callees.items);
    free(name);
    return callers;
}

void counts_free(struct counts *counts)
{
    untimed_free(&counts->untimed);
    names_free(&counts->names);
    free(counts->calls);
    free(counts->edges.items);
}
