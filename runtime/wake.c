#include "wake.h"

#include "guests.h"
#include "loss.h"
#include "recording.h"
#include "session_layout.h"
#include "stub_area.h"

_Static_assert(sizeof((struct module *)0)->wake_lists / sizeof(struct module_memory) ==
                   WAKE_REASONS,
               "a list for each reason");

/* The lists as they were last linked. A module that has none yet, or an old one, is news too. */
static const struct recording *linked_for;
static size_t linked_modules;

static struct wake_entry flag_entry(const volatile uint8_t *flag)
{
    return (struct wake_entry){.poke = {(uintptr_t)flag, .size = 1, .write_size = 1, .on = {1}}};
}

static bool wakes(const struct plan *plan, enum wake_reason reason, const struct site *site,
                  uint32_t id)
{
    if (reason == WAKE_TO_RECORD)
        return site_is_entry(site) && plan_limit(plan, id) != POLICY_OFF;
    return site->kind == FTRACE_SITE_EXIT && plan_limit(plan, id) == POLICY_COUNT;
}

static void fill_list(struct module *module, const struct plan *plan, enum wake_reason reason)
{
    struct module_memory *memory = &module->wake_lists[reason];
    memory->size = sizeof(struct wake_list) + (module->site_count + 1) * sizeof(struct wake_entry);
    if (!memory->start)
        PUBLISH(memory->start, os_allocate(memory->size));
    struct wake_list *list = memory->start;
    if (!list) {
        loss_add(LOSS_MEMORY);
        return;
    }
    list->count = 0;
    if (reason == WAKE_TO_RECORD)
        list->entries[list->count++] = flag_entry(&module_state(module)->on);
    for (size_t i = 0; module->linked && i < module->site_count; i++) {
        uint32_t id = module->first_id + module->sites[i].function;
        if (!wakes(plan, reason, &module->sites[i], id))
            continue;
        struct site_goal goal = stub_area_goal(module, module->linked, i);
        list->entries[list->count++] = (struct wake_entry){arch_poke(&goal), id};
    }
}

static bool is_stale(const struct module *module, const struct plan *plan, enum wake_reason reason)
{
    if (reason == WAKE_TO_RECORD ? !plan->recording->starts_paused : !plan->recording->budget)
        return false;
    return linked_for != plan->recording || !module->wake_lists[reason].start ||
           (reason == WAKE_TO_REVIEW && module->wake_revision != plan->revision);
}

static bool has_news(const struct plan *plan)
{
    size_t count = 0;
    for (const struct module *module = modules; module; module = module->next) {
        if (!module_is_traced(module))
            continue;
        if (is_stale(module, plan, WAKE_TO_RECORD) || is_stale(module, plan, WAKE_TO_REVIEW))
            return true;
        count++;
    }
    return linked_for != plan->recording || count != linked_modules;
}

void wake_update(const struct plan *plan)
{
    static _Alignas(
        struct wake_list) char for_guests[sizeof(struct wake_list) + sizeof(struct wake_entry)];
    struct recording *recording = plan->recording;
    if (!recording || !recording->wake_table || !has_news(plan))
        return;
    /* If the recorder comes meanwhile it finds nothing, but the caller looks at its toggle next. */
    volatile struct wake_table *table = recording->wake_table;
    PUBLISH(linked_modules, SIZE_MAX);
    table->first[WAKE_TO_RECORD] = table->first[WAKE_TO_REVIEW] = 0;
    recording->sink->await_pokes(recording);

    struct wake_list *first[WAKE_REASONS] = {[WAKE_TO_RECORD] = (void *)for_guests};
    *first[WAKE_TO_RECORD] = (struct wake_list){.count = 1};
    first[WAKE_TO_RECORD]->entries[0] = flag_entry(&guest_is_on);
    size_t count = 0;
    for (struct module *module = modules; module; module = module->next) {
        if (!module_is_traced(module))
            continue;
        for (enum wake_reason reason = 0; reason < WAKE_REASONS; reason++) {
            if (is_stale(module, plan, reason))
                fill_list(module, plan, reason);
            struct wake_list *list = module->wake_lists[reason].start;
            if (list) {
                list->next = (uintptr_t)first[reason];
                first[reason] = list;
            }
        }
        module->wake_revision = plan->revision;
        count++;
    }
    for (enum wake_reason reason = 0; reason < WAKE_REASONS; reason++)
        __atomic_store_n(&table->first[reason], (uintptr_t)first[reason], __ATOMIC_SEQ_CST);
    linked_for = recording;
    PUBLISH(linked_modules, count);
}
