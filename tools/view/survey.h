/* All that the page shows of a selection, from one parallel replay. */
#ifndef FTRACE_VIEW_SURVEY_H
#define FTRACE_VIEW_SURVEY_H

#include "view/numbering.h"
#include "view/sums.h"

struct survey {
    struct figures *functions; /* by index */
    struct tree tree;
    struct edges edges;
    struct highlights highlights;
    struct timeline timeline;
    struct stretches stretches; /* none if the calls cannot be numbered */
};

struct survey survey_build(const struct selection *selection, size_t max_spans);
/* All but the timeline and the stretches, which outlive it. */
void survey_free(struct survey *survey);

#endif
