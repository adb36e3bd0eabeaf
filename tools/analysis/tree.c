#include "analysis/tree.h"

#include "analysis/tree_builder.h"
#include "analysis/tree_estimates.h"
#include "analysis/tree_guests.h"

struct tree_builder tree_builder_begin(bool fold_recursion)
{
    struct tree_builder builder = {.fold_recursion = fold_recursion};
    ARRAY_ADD(builder.tree)->function = NO_FUNCTION;
    return builder;
}

static uint32_t add_node(struct tree *tree, uint32_t parent, uint32_t function)
{
    uint32_t depth = tree->items[parent].depth + 1;
    *ARRAY_ADD(*tree) = (struct tree_node){.function = function, .parent = parent, .depth = depth};
    return (uint32_t)tree->count - 1;
}

uint32_t tree_builder_add_step(struct tree_builder *builder, uint32_t from, uint32_t function,
                               bool fold)
{
    uint32_t node = fold ? from : 0;
    while (node && builder->tree.items[node].function != function)
        node = builder->tree.items[node].parent;
    if (!node)
        node = add_node(&builder->tree, from, function);
    map_put(&builder->steps, (uint64_t)from << 32 | function, node);
    return node;
}

static void tree_enter(void *builder, struct call *call)
{
    call->user = tree_builder_enter(builder, call);
}

static void tree_leave(void *builder, struct call *call)
{
    tree_builder_leave(builder, call);
}

/* In `from`, each node's `first_child` is used to hold its place in `into`. */
void tree_builder_merge(struct tree_builder *into, struct tree_builder *from)
{
    map_free(&from->steps);
    for (size_t i = 1; i < from->tree.count; i++) {
        struct tree_node *node = &from->tree.items[i];
        node->first_child = tree_builder_step(into, from->tree.items[node->parent].first_child,
                                              node->function, false);
        into->tree.items[node->first_child].calls += node->calls;
        into->tree.items[node->first_child].is_estimated |= node->is_estimated;
        times_add(&into->tree.items[node->first_child].exclusive, node->exclusive);
    }
    free(from->tree.items);
}

struct rank {
    uint64_t time;
    uint32_t function, node;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct rank *a = left, *b = right;
    return a->time != b->time ? larger_first(a->time, b->time)
                              : larger_first(b->function, a->function);
}

static void link_children(struct tree *tree, enum time_kind time)
{
    size_t count = tree->count - 1;
    struct rank *ranks = memory_new(count, sizeof *ranks);
    for (uint32_t i = 1; i <= count; i++)
        ranks[i - 1] =
            (struct rank){times_get(tree->items[i].inclusive, time), tree->items[i].function, i};
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    while (count--) {
        struct tree_node *node = &tree->items[ranks[count].node];
        node->next_sibling = tree->items[node->parent].first_child;
        tree->items[node->parent].first_child = ranks[count].node;
    }
    free(ranks);
}

/* What all workers have built, in one. */
static struct tree_builder gather(const struct selection *selection, bool fold_recursion)
{
    static const struct replay_consumer consumer = {tree_enter, tree_leave};
    size_t workers = selection_workers(selection);
    struct tree_builder *builders = memory_new(workers, sizeof *builders);
    for (size_t i = 0; i < workers; i++)
        builders[i] = tree_builder_begin(fold_recursion);
    selection_replay_parallel(selection, &consumer, builders, sizeof *builders, workers);
    for (size_t i = 1; i < workers; i++)
        tree_builder_merge(builders, &builders[i]);
    struct tree_builder all = *builders;
    free(builders);
    return all;
}

/* The nodes, with neither inclusive times nor links to their children. */
static struct tree estimate(struct tree_builder builder, const struct selection *selection,
                            time_moves *moves)
{
    map_free(&builder.steps);
    tree_estimates_add(&builder.tree, selection, moves);
    return builder.tree;
}

time_moves tree_guest_moves(const struct selection *selection)
{
    time_moves moves = {0};
    bool is_needed = false;
    for (size_t i = 0; i < selection->trace->functions.count; i++)
        is_needed |= function_is_demoted_guest(&selection->trace->functions.items[i]);
    if (is_needed)
        free(estimate(gather(selection, false), selection, &moves).items);
    return moves;
}

struct tree tree_builder_finish(struct tree_builder *builder, const struct selection *selection)
{
    struct tree tree = estimate(*builder, selection, NULL);
    for (size_t i = tree.count - 1; i; i--) {
        struct tree_node *node = &tree.items[i];
        times_add(&node->inclusive, node->exclusive);
        times_add(&tree.items[node->parent].inclusive, node->inclusive);
    }
    link_children(&tree, selection->time);
    return tree;
}

struct tree tree_build(const struct selection *selection, bool fold_recursion)
{
    struct tree_builder builder = gather(selection, fold_recursion);
    return tree_builder_finish(&builder, selection);
}

/* The calls and own time of a top-down node, on their way up towards the root. */
struct climber {
    uint32_t at;       /* the top-down node that they have reached */
    uint32_t inverted; /* the bottom-up node of the path so far */
    uint64_t calls;
    struct times time;
    bool is_estimated;
};

/* Makes the next level of the bottom-up tree, and returns how many climbers go on. Going level by
 * level keeps the map of steps small. */
static size_t climb(struct tree_builder *builder, const struct tree *tree, struct climber *climbers,
                    size_t count)
{
    size_t going_on = 0;
    for (size_t i = 0; i < count; i++) {
        struct climber climber = climbers[i];
        climber.inverted =
            tree_builder_step(builder, climber.inverted, tree->items[climber.at].function, false);
        builder->tree.items[climber.inverted].calls += climber.calls;
        builder->tree.items[climber.inverted].is_estimated |=
            climber.is_estimated && builder->tree.items[climber.inverted].parent;
        times_add(&builder->tree.items[climber.inverted].inclusive, climber.time);
        climber.at = tree->items[climber.at].parent;
        if (climber.at)
            climbers[going_on++] = climber;
    }
    map_free(&builder->steps);
    return going_on;
}

struct tree tree_invert(const struct tree *tree, const struct selection *selection,
                        uint32_t max_depth)
{
    struct tree_builder builder = tree_builder_begin(false);
    size_t count = 0;
    struct climber *climbers = memory_new(tree->count, sizeof *climbers);
    for (uint32_t i = 1; i < tree->count; i++) {
        const struct tree_node *node = &tree->items[i];
        if (!selection->shown[node->function])
            continue;
        climbers[count++] =
            (struct climber){i, 0, node->calls, node->exclusive, node->is_estimated};
        times_add(&builder.tree.items->inclusive, node->exclusive);
    }
    for (uint32_t depth = 0; depth < max_depth && count; depth++)
        count = climb(&builder, tree, climbers, count);
    free(climbers);
    link_children(&builder.tree, selection->time);
    return builder.tree;
}

uint32_t tree_next(const struct tree *tree, uint32_t node, bool descend)
{
    if (descend && tree->items[node].first_child)
        return tree->items[node].first_child;
    while (node && !tree->items[node].next_sibling)
        node = tree->items[node].parent;
    return tree->items[node].next_sibling;
}
