/* Completes a tree with what its replay could not show. Nodes have their exclusive times, and are
 * not yet linked to their children. */
#ifndef FTRACE_ANALYSIS_TREE_ESTIMATES_H
#define FTRACE_ANALYSIS_TREE_ESTIMATES_H

#include "analysis/tree_node.h"

/* Adds the untimed calls, gives demoted guest functions their time, and marks the nodes whose calls
 * are estimates. `moves` may be NULL. */
void tree_estimates_add(struct tree *tree, const struct selection *selection, time_moves *moves);

#endif
