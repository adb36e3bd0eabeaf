#include "sample/ranges.h"

#include <search.h>
#include <string.h>

#include "base/memory.h"

/* Ranges in a tree never overlap, so treating overlap as equality orders them. */
static int compare(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return (a->start >= b->end) - (b->start >= a->end);
}

const struct range *ranges_find(const struct ranges *ranges, uint64_t start, uint64_t end)
{
    struct range key = {.start = start, .end = end};
    struct range **found = start < end ? tfind(&key, &ranges->root, compare) : NULL;
    return found ? *found : NULL;
}

static void insert(struct ranges *ranges, const struct range *range, uint64_t start, uint64_t end)
{
    if (start >= end)
        return;
    size_t name_size = range->name ? strlen(range->name) + 1 : 0;
    struct range *copy = memory_new(1, sizeof *copy + name_size);
    *copy = *range;
    copy->start = start;
    copy->end = end;
    copy->name = range->name ? memcpy(copy + 1, range->name, name_size) : NULL;
    if (!tsearch(copy, &ranges->root, compare))
        free(copy);
}

void ranges_clear(struct ranges *ranges, uint64_t start, uint64_t end)
{
    for (const struct range *old; (old = ranges_find(ranges, start, end));) {
        tdelete(old, &ranges->root, compare);
        insert(ranges, old, old->start, start);
        insert(ranges, old, end, old->end);
        free((void *)old);
    }
}

void ranges_put(struct ranges *ranges, const struct range *range)
{
    ranges_clear(ranges, range->start, range->end);
    insert(ranges, range, range->start, range->end);
}

static void inherit_one(const void *node, VISIT visit, void *to)
{
    const struct range *range = *(const struct range *const *)node;
    if ((visit == leaf || visit == postorder) && !ranges_find(to, range->start, range->end))
        insert(to, range, range->start, range->end);
}

void ranges_inherit(struct ranges *to, const struct ranges *from)
{
    twalk_r(from->root, inherit_one, to);
}

void ranges_free(struct ranges *ranges)
{
    tdestroy(ranges->root, free);
    ranges->root = NULL;
}
