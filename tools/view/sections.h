/* Each returns one compressed section of the page's data, which the caller frees. The page knows a
 * function by its row in the profile, and `row_of` gives that by function. */
#ifndef FTRACE_VIEW_SECTIONS_H
#define FTRACE_VIEW_SECTIONS_H

#include "analysis/profile.h"
#include "analysis/tree.h"
#include "view/pack.h"
#include "view/timeline.h"

/* `other` has the histograms of the time that is not selected, or no rows. */
struct bytes section_of_functions(const struct selection *selection, const struct profile *own,
                                  const struct profile *other, const uint32_t *row_of);

/* Keeps the `max_nodes` longest nodes. The time of the rest stays, as a sum in each parent. */
struct bytes section_of_tree(const struct tree *tree, size_t max_nodes, const uint32_t *row_of);

struct bytes section_of_timeline(const struct trace *trace, const struct timeline *timeline,
                                 const struct highlights *highlights, const uint32_t *row_of);

#endif
