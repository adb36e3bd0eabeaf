#include "demoted.h"

#include "invariant.h"
#include "loss.h"
#include "module.h"
#include "thread.h"

static struct list {
    const struct recording *recording; /* NULL while it is being made */
    uint32_t revision, count;
    uint32_t entries[DEMOTED_LIMIT];
} * list;

/* It does if it has entry sites, and all of them say so. */
static bool calls_nothing(uint32_t id)
{
    for (const struct module *module = modules; module; module = module->next)
        if (module_is_traced(module) && id - module->first_id < module->function_count)
            return module->sites && (module->entry_traits[id - module->first_id] &
                                     (SOME_CALL_NOTHING | SOME_MAY_CALL)) == SOME_CALL_NOTHING;
    return false;
}

const uint32_t *demoted_entries(const struct plan *plan, size_t *count)
{
    *count = 0;
    if (!list && !(list = os_allocate(sizeof *list))) {
        loss_add(LOSS_MEMORY);
        return NULL;
    }
    if (list->recording != plan->recording || list->revision != plan->revision) {
        PUBLISH(list->recording, NULL);
        list->revision = plan->revision;
        list->count = 0;
        const struct limits *limits = plan->limits;
        for (uint32_t id = 0; limits && id < limits->count; id++)
            if (limits->by_id[id] == POLICY_COUNT)
                list->entries[list->count++] = id | (calls_nothing(id) ? DEMOTED_CALLS_NOTHING : 0);
        INVARIANT(list->count == (limits ? limits->demoted_count : 0));
        PUBLISH(list->recording, plan->recording);
    }
    *count = list->count;
    return list->entries;
}
