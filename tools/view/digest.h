/* What is kept of a survey: the page's sections, cut to its size, and what zooming in needs. */
#ifndef FTRACE_VIEW_DIGEST_H
#define FTRACE_VIEW_DIGEST_H

#include "view/sections.h"

/* A page holds this many calls without merging any. */
enum { DIGEST_FULL_CALLS = 150000 };

struct digest {
    ARRAY(uint32_t) row_of; /* by function: its row in the page, or NO_ROW if it did not run */
    struct bytes functions, tree, spans;
    bool merges; /* `spans` has no room for every call */
    /* For zooming: a timeline that is finer than `spans`. Otherwise these are empty. */
    struct timeline timeline;
    struct stretches stretches;
};

/* From the cache, or else from one replay. */
struct digest digest_get(const struct selection *selection, bool for_zooming);
void digest_free(struct digest *digest);

#endif
