#include "ingest/demotions.h"

#include <assert.h>

/* Revisions in a row, none of which another demotion of the function has. */
struct demotion {
    uint32_t first, last;
    struct demotion *earlier;
};

static struct demotion *newest(const struct demotions *demotions, uint32_t function)
{
    return (void *)(uintptr_t)map_get(&demotions->by_function, function);
}

bool demotions_add(struct demotions *demotions, uint32_t function, uint32_t revision)
{
    assert(revision > demotions->revision);
    struct demotion *demotion = newest(demotions, function);
    if (demotion && demotion->last >= demotions->revision) {
        demotion->last = revision;
        return false;
    }
    struct demotion *fresh = memory_new(1, sizeof *fresh);
    *fresh = (struct demotion){revision, revision, demotion};
    map_put(&demotions->by_function, function, (uintptr_t)fresh);
    *ARRAY_ADD(demotions->current) = function;
    return true;
}

bool demotions_hold(const struct demotions *demotions, uint32_t function, uint32_t first,
                    uint32_t last)
{
    const struct demotion *demotion = demotions->revision ? newest(demotions, function) : NULL;
    while (demotion && demotion->first > last)
        demotion = demotion->earlier;
    return demotion && demotion->last >= first;
}

void demotions_free(struct demotions *demotions)
{
    for (size_t i = 0; i < demotions->by_function.capacity; i++) {
        struct demotion *demotion = (void *)(uintptr_t)demotions->by_function.entries[i].value;
        for (struct demotion *earlier; demotion; demotion = earlier) {
            earlier = demotion->earlier;
            free(demotion);
        }
    }
    for (size_t i = 0; i < demotions->waiting_lists.capacity; i++) {
        struct demoted_list *list = (void *)(uintptr_t)demotions->waiting_lists.entries[i].value;
        if (list)
            free(list->entries);
        free(list);
    }
    map_free(&demotions->by_function);
    map_free(&demotions->waiting_lists);
    free(demotions->current.items);
}
