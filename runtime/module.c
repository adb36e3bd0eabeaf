#include "module.h"

#include <string.h>

#include "catalog.h"
#include "runtime.h"
#include "sites.h"
#include "switches.h"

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

/* So that loading and unloading a library in a loop uses up neither ids nor memory. */
static bool inherit_ids(struct module *module)
{
    for (struct module *old = modules; old; old = old->next) {
        if (old->abi || !old->first_id || old->signature != module->signature ||
            old->id_count != module->id_count)
            continue;
        module->first_id = old->first_id;
        module->named_in = old->named_in;
        module->is_excluded = old->is_excluded;
        old->first_id = 0;
        old->function_count = 0;
        sites_free(old);
        old->is_spare = true;
        return true;
    }
    return false;
}

static bool give_ids(struct module *module)
{
    module->is_excluded = os_allocate(module->function_count);
    if (!module->is_excluded) {
        runtime_lose(LOSS_MEMORY);
        return false;
    }
    for (size_t i = 0; runtime.sink && runtime.sink->excludes && i < module->function_count; i++)
        module->is_excluded[i] = runtime.sink->excludes(follow(&module->functions[i].name),
                                                        follow(&module->functions[i].short_name));
    module->first_id = catalog_take_ids(module->function_count);
    return module->first_id != 0;
}

void modules_prepare(void)
{
    for (struct module *module = modules; module; module = module->next) {
        if (!module->abi || module->is_prepared)
            continue;
        module->is_prepared = true;
        module->signature = signature_of(module);
        module->id_count = module->function_count;
        if (inherit_ids(module) || give_ids(module))
            sites_read(module);
    }
}

void modules_link(const struct site_plan *plan)
{
    for (struct module *module = modules; module; module = module->next)
        if (module->abi && module->first_id)
            sites_link(module, plan);
}

void modules_switch(const struct site_plan *plan)
{
    for (struct module *module = modules; module; module = module->next) {
        if (module->abi && module->first_id) {
            sites_switch(module, plan);
            __atomic_store_n(&module_state(module)->on, plan->entries, __ATOMIC_RELEASE);
        }
    }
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
        __atomic_store_n(&modules, module, __ATOMIC_RELEASE);
    }
    return module;
}

static void add_module(const struct ftrace_module *abi, const struct module_place *place)
{
    const struct ftrace_descriptor *functions = follow(&abi->functions_begin);
    size_t count =
        (size_t)((const struct ftrace_descriptor *)follow(&abi->functions_end) - functions);
    struct module *module = count ? new_module(functions, count) : NULL;
    if (!module) {
        if (count)
            runtime_lose(LOSS_MEMORY);
        return;
    }
    module->abi = abi;
    module->place = *place;
    module->functions = functions;
    module->function_count = count;
    module_state(module)->hook = arch_branch_hook;
    module_state(module)->runtime = module;
}

static void register_module(struct thread *thread, void *argument)
{
    const struct ftrace_module *abi = argument;
    struct module_place place;
    /* Before our lock is taken: this takes the loader's, under which traced code may run. */
    bool is_found = abi->abi_version <= FTRACE_ABI_VERSION && os_find_module(abi, &place);
    process_lock();
    runtime_seek_sink();
    if (is_found)
        add_module(abi, &place);
    else
        runtime_lose(LOSS_NEWER_ABI);
    runtime_apply(thread, runtime.is_counting);
    process_unlock();
}

static struct module *registered(const struct ftrace_module *abi)
{
    if (abi->abi_version > FTRACE_ABI_VERSION)
        return NULL;
    return ((const struct ftrace_module_state *)follow(&abi->state))->runtime;
}

OS_EXPORT void __ftrace_register(const struct ftrace_module *module)
{
    runtime_init();
    if (!registered(module))
        thread_run(register_module, (void *)module);
}

/* Its sites stay as they are: if the process is exiting, other threads and later destructors may
 * still call into it. */
static void unregister_module(struct thread *thread, void *argument)
{
    process_lock();
    for (struct module *module = modules; module; module = module->next) {
        if (module->abi == argument) {
            switches_withdraw(thread, module);
            module->abi = NULL;
            module->is_spare = !module->is_prepared;
        }
    }
    process_unlock();
}

OS_EXPORT void __ftrace_unregister(const struct ftrace_module *module)
{
    if (registered(module))
        thread_run(unregister_module, (void *)module);
}
