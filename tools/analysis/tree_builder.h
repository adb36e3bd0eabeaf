/* Builds a calling-context tree call by call, for a consumer that gathers other things in the same
 * replay. Each worker has a builder. tree_build() is the plain way to get a tree. */
#ifndef FTRACE_ANALYSIS_TREE_BUILDER_H
#define FTRACE_ANALYSIS_TREE_BUILDER_H

#include "analysis/tree_node.h"
#include "base/map.h"

struct tree_builder {
    struct tree tree;
    struct map steps; /* the node that a call leads to, by the calling node and the function */
    bool fold_recursion;
    char padding[CACHE_LINE];
};

struct tree_builder tree_builder_begin(bool fold_recursion);
uint32_t tree_builder_add_step(struct tree_builder *builder, uint32_t from, uint32_t function,
                               bool fold);

static inline uint32_t tree_builder_step(struct tree_builder *builder, uint32_t from,
                                         uint32_t function, bool fold)
{
    uint32_t node = (uint32_t)map_get(&builder->steps, (uint64_t)from << 32 | function);
    return node ? node : tree_builder_add_step(builder, from, function, fold);
}

/* Returns the call's node, which the consumer must keep in the low 32 bits of its `user`. */
static inline uint32_t tree_builder_enter(struct tree_builder *builder, const struct call *call)
{
    return tree_builder_step(builder, call->caller ? (uint32_t)call->caller->user : 0,
                             call->function,
                             builder->fold_recursion && call->flags & CALL_RECURSIVE);
}

static inline void tree_builder_leave(struct tree_builder *builder, const struct call *call)
{
    struct tree_node *node = &builder->tree.items[(uint32_t)call->user];
    node->calls += call->flags & CALL_COUNTS;
    node->is_estimated |= call_has_unsure_caller(call);
    times_add(&node->exclusive, call->exclusive);
}

/* Frees `from`. */
void tree_builder_merge(struct tree_builder *into, struct tree_builder *from);
/* Frees the builder, but for the tree. */
struct tree tree_builder_finish(struct tree_builder *builder, const struct selection *selection);

#endif
