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

static void free_demotions(void *value)
{
    for (struct demotion *demotion = value, *earlier; demotion; demotion = earlier) {
        earlier = demotion->earlier;
        free(demotion);
    }
}

static void free_list(void *value)
{
    struct demoted_list *list = value;
    free(list->entries);
    free(list);
}

void demotions_free(struct demotions *demotions)
{
    map_free_with(&demotions->by_function, free_demotions);
    map_free_with(&demotions->waiting_lists, free_list);
    free(demotions->current.items);
}
