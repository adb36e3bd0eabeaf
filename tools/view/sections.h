/* Each returns one compressed section of the page's data, which the caller frees. The page knows a
 * function by its row, and `row_of` gives that by function. */
#ifndef FTRACE_VIEW_SECTIONS_H
#define FTRACE_VIEW_SECTIONS_H

#include "view/pack.h"
#include "view/survey.h"

#define NO_ROW UINT32_MAX

/* With their callers and their slowest calls. */
struct bytes section_of_functions(const struct trace *trace, const struct survey *survey,
                                  const uint32_t *row_of);

/* Keeps the `max_nodes` longest nodes. The time of the rest stays, as a sum in each parent. */
struct bytes section_of_tree(const struct tree *tree, size_t max_nodes, const uint32_t *row_of);

/* `extras` is from extras.h, or empty. It is freed. */
struct bytes section_of_spans(const struct timeline *timeline, const uint32_t *row_of,
                              struct bytes extras);

/* Their names, how their processes began, and what was open when they ended. */
struct bytes section_of_threads(const struct selection *selection, const uint32_t *row_of);

#endif
