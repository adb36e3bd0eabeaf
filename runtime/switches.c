#include "switches.h"

#include <string.h>

#include "log.h"
#include "runtime.h"
#include "sites.h"

enum { BATCH = 32 };

static uint32_t guest_switch_named_in;

bool switches_are_due(const struct module *module)
{
    if (!runtime.sink->toggles || !runtime.sink->starts_paused)
        return false;
    if (!module)
        return guest_switch_named_in != this_process->serial;
    return module->abi && module->first_id && module->switches_named_in != this_process->serial;
}

static void log_switches(struct thread *thread, const struct module *module, bool forget,
                         const struct code_switch *switches, size_t count)
{
    static volatile uint64_t witness;
    witness = (uint64_t)this_process->serial << 32 | this_process->pid;
    struct blob_switches head = {module ? module->first_id : 0, forget, (uintptr_t)&witness,
                                 witness};
    struct blob_part parts[] = {{&head, sizeof head}, {switches, count * sizeof *switches}};
    log_blob(thread, BLOB_SWITCHES, parts, count ? 2 : 1);
}

static struct code_switch flag_switch(const volatile uint8_t *flag)
{
    return (struct code_switch){.address = (uintptr_t)flag, .size = 1, .write_size = 1, .on = {1}};
}

static struct code_switch site_switch(const struct site *site)
{
    struct site_patch off = arch_switch_site(site->address, site->stub, site->is_run, false);
    struct site_patch on = arch_switch_site(site->address, site->stub, site->is_run, true);
    struct code_switch result = {site->address, ARCH_SITE_SIZE, (uint8_t)on.size, {0}, {0}};
    memcpy(result.off, (const void *)site->address, ARCH_SITE_SIZE);
    memcpy(result.off, off.bytes, off.size);
    memcpy(result.on, on.bytes, on.size);
    return result;
}

void switches_announce(struct thread *thread, struct module *module)
{
    struct code_switch batch[BATCH] = {
        flag_switch(module ? &module_state(module)->on : &guest_is_on)};
    size_t count = 1;
    for (size_t i = 0; module && module->is_linked && i < module->site_count; i++) {
        if (!site_is_entry(&module->sites[i]))
            continue;
        if (count == BATCH) {
            log_switches(thread, module, false, batch, count);
            count = 0;
        }
        batch[count++] = site_switch(&module->sites[i]);
    }
    log_switches(thread, module, false, batch, count);
    *(module ? &module->switches_named_in : &guest_switch_named_in) = this_process->serial;
}

void switches_withdraw(struct thread *thread, struct module *module)
{
    if (!module->switches_named_in || module->switches_named_in != this_process->serial ||
        !log_open(thread))
        return;
    log_pause(thread);
    log_switches(thread, module, true, NULL, 0);
    runtime.sink->await_switches();
    log_resume(thread);
}
