#include "analysis/paths.h"

void paths_enter(struct paths *paths, uint32_t function, uint32_t chosen)
{
    uint64_t key = (uint64_t)paths->top << 32 | (chosen ? 1u << 31 | chosen : function);
    uint64_t node = map_get(&paths->index, key);
    if (!node) {
        *ARRAY_ADD(paths->nodes) = (struct path_node){paths->top, function, chosen, 0};
        map_put(&paths->index, key, node = paths->nodes.count);
    }
    paths->top = (uint32_t)node;
}

struct path_end paths_leave(struct paths *paths, double own_ns)
{
    struct path_node *node = &paths->nodes.items[paths->top - 1];
    struct path_end end = {paths, paths->top, node->own_ns += own_ns};
    paths->top = node->parent;
    return end;
}

void paths_spell(struct path_end end, uint32_t chosen, function_path *path)
{
    const struct path_node *nodes = end.paths->nodes.items;
    size_t length = 1;
    for (uint32_t at = end.node; nodes[at - 1].chosen != chosen; at = nodes[at - 1].parent)
        length++;
    ARRAY_RESERVE(*path, length);
    path->count = length;
    for (uint32_t at = end.node; length; at = nodes[at - 1].parent)
        path->items[--length] = nodes[at - 1].function;
}

void paths_free(struct paths *paths)
{
    free(paths->nodes.items);
    map_free(&paths->index);
}
