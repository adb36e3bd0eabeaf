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

static uint32_t id_of(uint32_t entry)
{
    return entry & ~DEMOTED_CALLS_NOTHING;
}

static uint32_t *entry_of(uint32_t id)
{
    uint32_t *first = list->entries;
    for (size_t count = list->count; count > 1; count -= count / 2)
        if (id_of(first[count / 2]) <= id)
            first += count / 2;
    INVARIANT(id_of(*first) == id);
    return first;
}

/* A function calls nothing if it has entry sites, and all of them say so. */
static void mark_calling_nothing(const struct plan *plan, const struct module *module)
{
    for (int is_clearing = 0; is_clearing < 2; is_clearing++) {
        for (size_t i = 0; i < module->site_count; i++) {
            const struct site *site = &module->sites[i];
            uint32_t id = module->first_id + site->function;
            if (site_is_entry(site) && site->calls_nothing != is_clearing &&
                plan_limit(plan, id) == POLICY_COUNT)
                *entry_of(id) = is_clearing ? id : id | DEMOTED_CALLS_NOTHING;
        }
    }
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
                list->entries[list->count++] = id;
        INVARIANT(list->count == (limits ? limits->demoted_count : 0));
        for (const struct module *module = modules; module; module = module->next)
            if (module_is_traced(module))
                mark_calling_nothing(plan, module);
        PUBLISH(list->recording, plan->recording);
    }
    *count = list->count;
    return list->entries;
}
