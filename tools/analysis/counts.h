/* Looks up the counts that expectations are held against. */
#ifndef FTRACE_ANALYSIS_COUNTS_H
#define FTRACE_ANALYSIS_COUNTS_H

#include "analysis/edges.h"
#include "analysis/names.h"

struct counts {
    const struct selection *selection;
    struct untimed untimed;
    struct names names;
    uint64_t *calls;    /* by function */
    struct edges edges; /* built when first needed */
};

struct counts counts_build(const struct selection *selection);
/* Those between timed frames, without samples. Empty for a count-mode trace. */
const struct edges *counts_edges(struct counts *counts);
/* The arrow, if the subject is an edge. */
const char *counts_arrow(const struct counts *counts, const char *subject);
/* The calls of a subject, "function" or "caller -> callee". Fails rather than guess. */
bool counts_find(struct counts *counts, const char *subject, uint64_t *calls, struct error *error);
/* For a subject that counts_find() knows: its callee's calls by caller, the most first. Empty where
 * they are not all known, or where there is no caller. The caller frees the items. */
struct edges counts_callers(struct counts *counts, const char *subject);
void counts_free(struct counts *counts);

#endif
