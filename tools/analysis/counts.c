#include "analysis/counts.h"

#include <string.h>

#include "analysis/profile.h"
#include "base/text.h"

struct counts counts_build(const struct selection *selection)
{
    struct counts counts = {selection, names_index(selection->trace),
                            .calls =
                                memory_new(selection->trace->functions.count, sizeof(uint64_t))};
    struct profile profile = profile_build(selection, GROUP_NONE);
    for (size_t i = 0; i < profile.rows.count; i++)
        counts.calls[profile.rows.items[i].function] = profile.rows.items[i].calls;
    profile_free(&profile);
    return counts;
}

const struct edges *counts_edges(struct counts *counts)
{
    if (!counts->edges.items)
        counts->edges = edges_build(counts->selection);
    return &counts->edges;
}

static bool find_counted(const struct counts *counts, const char *text, size_t length,
                         uint32_t *index, struct error *error)
{
    char *name = text_trimmed(text, length);
    bool found = names_find(&counts->names, name, index, error);
    const struct trace_function *functions = counts->selection->trace->functions.items;
    if (found && !function_is_counted(&functions[*index]))
        found =
            fail(error, "the count of '%s' is not known: %s.", name,
                 functions[*index].excluded ? "--include or --exclude left it out of the recording"
                                            : "it was only sampled. Build it with the plugin");
    else if (found && !counts->selection->shown[*index])
        found = fail(error, "the selectors leave '%s' out, so it has no count.", name);
    free(name);
    return found;
}

/* The arrow of an edge, which that of "operator->" is not. */
static const char *find_arrow(const char *subject)
{
    const char *arrow = strstr(subject, "->");
    size_t length = strlen("operator");
    while (arrow && (size_t)(arrow - subject) >= length &&
           memcmp(arrow - length, "operator", length) == 0)
        arrow = strstr(arrow + 2, "->");
    return arrow;
}

bool counts_find(struct counts *counts, const char *subject, uint64_t *calls, struct error *error)
{
    const char *arrow = find_arrow(subject);
    uint32_t caller, callee;
    /* A guest's name, such as Scheme's list->string, may hold an arrow of its own. */
    const char *spaced = strstr(subject, " -> ");
    if (!arrow || names_has(&counts->names, subject)) {
        bool found = find_counted(counts, subject, strlen(subject), &callee, error);
        *calls = found ? counts->calls[callee] : 0;
        return found;
    }
    arrow = spaced ? spaced + 1 : arrow;
    if (counts->selection->trace->counts_only)
        return fail(error,
                    "a trace recorded with --mode count does not say who called whom. "
                    "Record without it to check '%s'.",
                    subject);
    if (!find_counted(counts, subject, (size_t)(arrow - subject), &caller, error) ||
        !find_counted(counts, arrow + 2, strlen(arrow + 2), &callee, error))
        return false;
    const struct edge *edge = edges_find(counts_edges(counts), caller, callee);
    *calls = edge ? edge->calls : 0;
    return true;
}

void counts_free(struct counts *counts)
{
    names_free(&counts->names);
    free(counts->calls);
    free(counts->edges.items);
}
