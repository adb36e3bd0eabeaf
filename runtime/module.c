#include "module.h"

#include <string.h>

#include "loss.h"
#include "thread.h"

struct module *volatile modules;

static uint64_t signature_of(const struct module *module)
{
    uint64_t hash = hash_text(module->function_count, module->place.path);
    for (size_t i = 0; i < module->function_count; i++) {
        const struct ftrace_descriptor *function = &module->functions[i];
        hash = hash_text(hash + function->line, follow(&function->name));
        hash = hash_text(hash, follow(&function->file));
    }
    return hash;
}

static void free_code(const struct code_range *range)
{
    if (range->start)
        os_free((void *)range->start, range->end - range->start);
}

static void free_memory(const struct module *module)
{
    if (module->sites)
        os_free(module->sites, module->sites_size);
    for (struct stub_area *area = module->areas, *next; area; area = next) {
        next = area->next;
        free_code(&area->code);
        free_code(&area->detours);
        os_free(area, area->size);
    }
    for (size_t i = 0; i < sizeof module->wake_lists / sizeof *module->wake_lists; i++)
        if (module->wake_lists[i].start)
            os_free(module->wake_lists[i].start, module->wake_lists[i].size);
    for (size_t i = 0; i < MADE_KINDS; i++)
        if (module->made[i].start)
            os_free(module->made[i].start, module->made[i].size);
}

/* So that loading and unloading a library in a loop uses up neither ids nor memory. */
static uint32_t inherit_ids(struct module *module)
{
    for (struct module *old = modules; old; old = old->next) {
        if (old->abi || !old->first_id || old->signature != module->signature ||
            old->id_count != module->id_count)
            continue;
        uint32_t first_id = old->first_id;
        module->named_in = old->named_in;
        module->filtered_for = old->filtered_for;
        old->function_count = 0;
        PUBLISH(old->first_id, 0);
        free_memory(old);
        PUBLISH(old->is_spare, true);
        return first_id;
    }
    return 0;
}

void module_take_ids(struct module *module)
{
    if (module->first_id)
        return;
    module->signature = signature_of(module);
    module->id_count = module->function_count;
    uint32_t inherited = inherit_ids(module);
    PUBLISH(module->first_id, inherited ? inherited : function_take_ids(module->id_count));
}

static struct module *new_module(const struct ftrace_descriptor *functions, size_t count)
{
    struct module *spare = NULL;
    for (struct module *old = modules; old; old = old->next) {
        /* Branch sites find their module by address, and this one has taken the place of that. */
        if (old->functions < functions + count && functions < old->functions + old->function_count)
            old->function_count = 0;
        if (old->is_spare)
            spare = old;
    }
    if (spare) {
        size_t kept = offsetof(struct module, abi);
        memset((char *)spare + kept, 0, sizeof *spare - kept);
        return spare;
    }
    struct module *module = os_allocate(sizeof *module);
    if (module) {
        module->next = modules;
        PUBLISH(modules, module);
    }
    return module;
}

void module_add(const struct ftrace_module *abi, const struct module_place *place)
{
    const struct ftrace_descriptor *functions = follow(&abi->functions_begin);
    size_t count =
        (size_t)((const struct ftrace_descriptor *)follow(&abi->functions_end) - functions);
    struct module *module = count ? new_module(functions, count) : NULL;
    if (!module) {
        if (count)
            loss_add(LOSS_MEMORY);
        return;
    }
    struct ftrace_module_state *state = (struct ftrace_module_state *)follow(&abi->state);
    module->place = *place;
    module->functions = functions;
    module->function_count = count;
    state->hook = arch_branch_hook;
    state->runtime = module;
    PUBLISH(module->abi, abi);
}

void module_remove(struct module *module)
{
    PUBLISH(module->abi, NULL);
    PUBLISH(module->is_spare, !module->first_id);
}

struct catalog_entry module_library_function(const char *symbol, const char *short_name,
                                             const char *library)
{
    const char *slash = strrchr(library, '/');
    return (struct catalog_entry){.name = symbol,
                                  .short_name = short_name,
                                  .file = slash ? slash + 1 : library,
                                  .module = library,
                                  .is_library = true};
}

struct catalog_entry module_function(const struct module *module, size_t index)
{
    const struct ftrace_descriptor *function = &module->functions[index];
    if (module->importer) {
        struct catalog_entry entry = module_library_function(
            follow(&function->name), follow(&function->short_name), follow(&function->file));
        entry.id = module->first_id + (uint32_t)index;
        entry.has_unseen_calls = module->entry_traits[index] & SOME_ARE_UNSEEN;
        entry.is_excluded = module->entry_traits[index] & SOME_ARE_MISSED;
        return entry;
    }
    return (struct catalog_entry){
        .id = module->first_id + (uint32_t)index,
        .line = function->line,
        .name = follow(&function->name),
        .short_name = follow(&function->short_name),
        .file = follow(&function->file),
        .module = module->place.path,
    };
}
