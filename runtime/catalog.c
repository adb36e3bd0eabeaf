#include "catalog.h"

#include "guests.h"
#include "module.h"
#include "plan.h"

static struct catalog_entry as_planned(struct catalog_entry entry)
{
    entry.is_excluded |= plan_limit(plan_in_force, entry.id) == POLICY_OFF;
    return entry;
}

void catalog_each(void (*visit)(const struct catalog_entry *entry, void *context), void *context)
{
    struct catalog_entry entry;
    for (const struct module *module = modules; module; module = module->next) {
        for (size_t i = 0; module_is_traced(module) && i < module->function_count; i++) {
            entry = as_planned(module_function(module, i));
            visit(&entry, context);
        }
    }
    for (size_t i = 0; i < guests_count(); i++) {
        entry = as_planned(*guests_at(i));
        visit(&entry, context);
    }
}

bool catalog_find(uint32_t id, struct catalog_entry *entry)
{
    for (const struct module *module = modules; module; module = module->next) {
        if (module_is_traced(module) && id - module->first_id < module->function_count) {
            *entry = as_planned(module_function(module, id - module->first_id));
            return true;
        }
    }
    for (size_t low = 0, high = guests_count(); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (guests_at(middle)->id == id) {
            *entry = as_planned(*guests_at(middle));
            return true;
        }
        if (guests_at(middle)->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}
