#include "analysis/tree_guests.h"

#include <assert.h>

#include "base/map.h"

/* A donor's time moves in at most about this many parts, which bounds the nodes that are added. */
enum { PARTS = 20000 };

/* A node that wants CPU time from another. */
struct wish {
    uint32_t node, donor;
    double ns;
};
typedef ARRAY(struct wish) wishes;

struct mover {
    struct tree *tree;
    const struct trace *trace;
    struct map children; /* by parent and function */
    /* By node, for those that the tree had at the start. */
    struct original {
        struct times exclusive;
        uint32_t first_child, next_sibling;
    } * originals;
    ARRAY(uint32_t) pool; /* the donor, and the native frames inside it, that have time */
    ARRAY(uint32_t) path;
};

static bool is_guest(const struct mover *mover, uint32_t node)
{
    return node &&
           mover->trace->functions.items[mover->tree->items[node].function].kind == FUNCTION_GUEST;
}

static bool is_demoted_guest(const struct mover *mover, uint32_t node)
{
    return node && function_is_demoted_guest(
                       &mover->trace->functions.items[mover->tree->items[node].function]);
}

static int compare_wishes(const void *left, const void *right)
{
    const struct wish *a = left, *b = right;
    return a->donor != b->donor ? larger_first(b->donor, a->donor) : larger_first(b->node, a->node);
}

/* By donor. */
static wishes find_wishes(const struct mover *mover, const uint64_t *untimed_calls)
{
    const struct tree *tree = mover->tree;
    struct timed {
        double ns, calls;
    } *timed = memory_new(mover->trace->functions.count, sizeof *timed);
    struct place {
        uint32_t guest; /* the nearest guest node, itself included, or 0 */
        uint32_t donor;
    } *places = memory_new(tree->count, sizeof *places);
    for (uint32_t i = 1; i < tree->count; i++) {
        const struct tree_node *node = &tree->items[i];
        uint32_t outer = places[node->parent].guest;
        places[i].guest = is_guest(mover, i) ? i : outer;
        places[i].donor = !outer                           ? node->parent
                          : is_demoted_guest(mover, outer) ? places[outer].donor
                                                           : outer;
        timed[node->function].calls += (double)(node->calls - untimed_calls[i]);
        if (places[i].guest)
            timed[tree->items[places[i].guest].function].ns += (double)node->exclusive.cpu;
    }
    wishes list = {0};
    for (uint32_t i = 1; i < tree->count; i++) {
        struct timed all = timed[tree->items[i].function];
        if (untimed_calls[i] && all.calls > 0 && is_demoted_guest(mover, i))
            *ARRAY_ADD(list) =
                (struct wish){i, places[i].donor, all.ns / all.calls * (double)untimed_calls[i]};
    }
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, compare_wishes);
    free(places);
    free(timed);
    return list;
}

/* Returns the pool's time. */
static double fill_pool(struct mover *mover, uint32_t donor)
{
    double ns = 0;
    mover->pool.count = mover->path.count = 0;
    for (*ARRAY_ADD(mover->path) = donor; mover->path.count;) {
        uint32_t at = mover->path.items[--mover->path.count];
        if (mover->originals[at].exclusive.cpu)
            *ARRAY_ADD(mover->pool) = at;
        ns += (double)mover->originals[at].exclusive.cpu;
        for (uint32_t child = mover->originals[at].first_child; child;
             child = mover->originals[child].next_sibling)
            if (!is_guest(mover, child))
                *ARRAY_ADD(mover->path) = child;
    }
    return ns;
}

/* The node that is to the wish's as `from` is to its donor. */
static uint32_t mirror(struct mover *mover, const struct wish *wish, uint32_t from)
{
    struct tree *tree = mover->tree;
    for (mover->path.count = 0; from != wish->donor; from = tree->items[from].parent)
        *ARRAY_ADD(mover->path) = tree->items[from].function;
    uint32_t at = wish->node;
    while (mover->path.count) {
        uint32_t function = mover->path.items[--mover->path.count];
        uint64_t key = (uint64_t)at << 32 | function;
        if (!map_get(&mover->children, key)) {
            uint32_t depth = tree->items[at].depth + 1;
            *ARRAY_ADD(*tree) =
                (struct tree_node){.function = function, .parent = at, .depth = depth};
            map_put(&mover->children, key, tree->count - 1);
        }
        at = (uint32_t)map_get(&mover->children, key);
    }
    return at;
}

/* Takes that share of each node of the pool. What is less than `least_ns` goes with the next. */
static void grant(struct mover *mover, const struct wish *wish, double share, double least_ns)
{
    double due_ns = 0;
    for (size_t i = 0; i < mover->pool.count; i++) {
        uint32_t from = mover->pool.items[i];
        due_ns += share * (double)mover->originals[from].exclusive.cpu;
        if (due_ns < least_ns && i + 1 < mover->pool.count)
            continue;
        struct times *own = &mover->tree->items[from].exclusive;
        uint64_t ns = MIN(MIN(own->cpu, own->wall), (uint64_t)MIN(due_ns + 0.5, 0x1p62));
        if (!ns)
            continue;
        times_subtract(own, (struct times){ns, ns});
        uint32_t to = mirror(mover, wish, from);
        times_add(&mover->tree->items[to].exclusive, (struct times){ns, ns});
        due_ns -= (double)ns;
    }
}

static void link_children(const struct tree *tree, struct original *nodes)
{
    for (uint32_t i = 0; i < tree->count; i++)
        nodes[i].first_child = 0;
    for (uint32_t i = (uint32_t)tree->count - 1; i; i--) {
        nodes[i].next_sibling = nodes[tree->items[i].parent].first_child;
        nodes[tree->items[i].parent].first_child = i;
    }
}

/* `nodes` has one for each node now, and zeros for those that were added. */
static void list_moves(const struct mover *mover, const struct original *nodes, time_moves *moves)
{
    const struct tree *tree = mover->tree;
    struct time_move *all = memory_new(tree->count, sizeof *all);
    for (size_t i = tree->count - 1; i; i--) {
        const struct tree_node *node = &tree->items[i];
        all[i].function = node->function;
        all[i].caller = tree->items[node->parent].function;
        all[i].exclusive = (struct times){node->exclusive.wall - nodes[i].exclusive.wall,
                                          node->exclusive.cpu - nodes[i].exclusive.cpu};
        times_add(&all[i].inclusive, all[i].exclusive);
        times_add(&all[node->parent].inclusive, all[i].inclusive);
    }
    assert(!all->inclusive.cpu);
    uint32_t *open = memory_new(mover->trace->functions.count, sizeof *open);
    for (uint32_t at = nodes->first_child; at;) {
        if (open[all[at].function]++)
            all[at].inclusive = (struct times){0};
        if (all[at].exclusive.cpu || all[at].inclusive.cpu)
            *ARRAY_ADD(*moves) = all[at];
        uint32_t next = nodes[at].first_child;
        for (; !next && at; at = tree->items[at].parent) {
            open[all[at].function]--;
            next = nodes[at].next_sibling;
        }
        at = next;
    }
    free(open);
    free(all);
}

void tree_guests_add_time(struct tree *tree, const struct trace *trace,
                          const uint64_t *untimed_calls, time_moves *moves)
{
    struct mover mover = {tree, trace, .originals = NULL};
    wishes list = find_wishes(&mover, untimed_calls);
    if (!list.count)
        return;
    size_t capacity = 0;
    mover.originals = memory_grow(NULL, &capacity, tree->count, sizeof *mover.originals);
    for (uint32_t i = 1; i < tree->count; i++) {
        mover.originals[i].exclusive = tree->items[i].exclusive;
        map_put(&mover.children, (uint64_t)tree->items[i].parent << 32 | tree->items[i].function,
                i);
    }
    link_children(tree, mover.originals);
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        double wanted_ns = 0, pool_ns = fill_pool(&mover, list.items[first].donor);
        for (; end < list.count && list.items[end].donor == list.items[first].donor; end++)
            wanted_ns += list.items[end].ns;
        for (size_t i = first; i < end; i++)
            grant(&mover, &list.items[i], list.items[i].ns / MAX(MAX(wanted_ns, pool_ns), 1),
                  MIN(wanted_ns, pool_ns) / PARTS);
    }
    if (moves) {
        mover.originals =
            memory_grow(mover.originals, &capacity, tree->count, sizeof *mover.originals);
        link_children(tree, mover.originals);
        list_moves(&mover, mover.originals, moves);
    }
    free(list.items);
    free(mover.originals);
    free(mover.pool.items);
    free(mover.path.items);
    map_free(&mover.children);
}
