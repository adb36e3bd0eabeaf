/* The stacks for formats that spell out each one in full. */
#ifndef FTRACE_EXPORT_STACKS_H
#define FTRACE_EXPORT_STACKS_H

#include "analysis/describe.h"
#include "analysis/tree.h"
#include "export/export.h"

struct stack {
    const uint32_t *functions; /* outermost first: indexes into stacks_labels() */
    size_t depth;
    const struct tree_node *node;
};

/* By function, and then one more for the frame that stands for those left out of a stack. */
owned_texts stacks_labels(const struct trace *trace);

/* Such a file would grow with the square of the depth. So past 256 frames a stack on average, and 2
 * million more, recursion is folded; if that is not enough, long stacks lose their middles. Either
 * gives a warning. A count-mode trace gives every function directly under the root. */
struct stacks {
    struct tree tree;
    bool is_cut;
};
struct stacks stacks_build(const struct export_job *job);

/* Visits them in an order that depends only on the trace, and frees them. */
void stacks_visit(struct stacks stacks, const struct trace *trace,
                  void (*visit)(void *context, struct stack stack), void *context);

#endif
