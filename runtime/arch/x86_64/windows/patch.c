/* Finds a module's branch sites in its code, since it has no table of them, and spares each the
 * work that the plan does not need. */
#include <string.h>

#include "branch_layout.h"
#include "loss.h"
#include "site_table.h"
#include "sites.h"
#include "thread.h"

_Static_assert(offsetof(struct ftrace_coff_state, has_started) < STATE_ID_BIAS &&
                   STATE_ID_BIAS + 4 == sizeof(struct ftrace_coff_state) &&
                   offsetof(struct ftrace_module_state, hook) == STATE_HOOK &&
                   sizeof(struct ftrace_descriptor) == 16 &&
                   BRANCH_PAGE_SHIFT == COUNTER_PAGE_SHIFT,
               "branch_layout.h is out of step");

/* Of the operand at `at`, in an instruction that ends at `end`. */
static uintptr_t target_of(const uint8_t *code, size_t at, size_t end)
{
    ftrace_offset offset;
    memcpy(&offset, code + at, sizeof offset);
    return (uintptr_t)code + end + offset;
}

/* Three operands that lead to the module's own data cannot be chance. */
static bool read_site(const struct module *module, const uint8_t *code, struct site *site)
{
    if (memcmp(code + BRANCH_SKIP_AT - 1, "\0\x74\x0b\xff\x15", 5) != 0)
        return false;
    const struct ftrace_module_state *state = module_state(module);
    uintptr_t offset =
        target_of(code, BRANCH_TEST_AT + 1, BRANCH_SITE_SIZE) - (uintptr_t)module->functions;
    unsigned kind = offset % sizeof *module->functions;
    *site = (struct site){.address = (uintptr_t)code,
                          .function = (uint32_t)(offset / sizeof *module->functions),
                          .kind = ftrace_site_kind_of(kind)};
    return target_of(code, 2, BRANCH_SKIP_AT) == (uintptr_t)&state->on &&
           target_of(code, BRANCH_TEST_AT - 4, BRANCH_TEST_AT) == (uintptr_t)&state->hook &&
           offset / sizeof *module->functions < module->function_count && kind < FTRACE_SITE_CODES;
}

/* Returns how many there are, and stores as many as there is room for. */
static size_t find_sites(const struct module *module, struct site *sites, size_t room)
{
    size_t count = 0;
    for (size_t i = 0; i < module->place.code_count; i++) {
        const struct code_range *range = &module->place.code[i];
        for (uintptr_t at = range->start; at + BRANCH_SITE_SIZE <= range->end; at++) {
            struct site site;
            if (memcmp((const void *)at, "\x80\x3d", 2) != 0 ||
                !read_site(module, (const uint8_t *)at, &site))
                continue;
            if (count < room)
                sites[count] = site;
            count++;
        }
    }
    return count;
}

void site_table_read(struct module *module)
{
    size_t count = find_sites(module, NULL, 0);
    module->sites_size = count * sizeof *module->sites + module->function_count;
    if (!count || !(module->sites = os_allocate(module->sites_size)))
        return;
    size_t found = find_sites(module, module->sites, count);
    module->site_count = found < count ? found : count;
    module->entry_traits = (uint8_t *)(module->sites + count);
    for (const struct site *site = module->sites; site < module->sites + module->site_count; site++)
        if (site_is_entry(site))
            module->entry_traits[site->function] |=
                site->kind == FTRACE_SITE_LEAF ? SOME_CALL_NOTHING : SOME_MAY_CALL;
    uint32_t bias = module->first_id * 16 - (uint32_t)(uintptr_t)module->functions;
    *(volatile uint32_t *)((uintptr_t)module_state(module) + STATE_ID_BIAS) = bias;
}

struct pass {
    const struct code_range *range;
    struct code_writer writer; /* opened at the first write */
    bool needs_more;
};

/* Any other byte there is a debugger's. */
static void choose(struct pass *pass, uintptr_t address, uint8_t more, uint8_t less, bool is_less)
{
    if (*(const uint8_t *)address != (is_less ? more : less))
        return;
    if (!pass->writer.range)
        os_code_open(&pass->writer, pass->range);
    os_code_write(&pass->writer, address, is_less ? &less : &more, 1);
    pass->needs_more |= !is_less;
}

static void patch_range(const struct module *module, const struct plan *plan,
                        const struct code_range *range)
{
    struct pass pass = {.range = range};
    for (const struct site *site = module->sites; site < module->sites + module->site_count;
         site++) {
        if (site->address < range->start || site->address >= range->end)
            continue;
        enum policy policy = plan_site_policy(plan, module->first_id + site->function);
        bool counts = site_is_entry(site) && policy == POLICY_COUNT && self_slot < BLOCK_SLOT_COUNT;
        choose(&pass, site->address + BRANCH_TEST_AT, FTRACE_X86_SITE_OFF, BRANCH_TEST_COUNTS,
               counts);
        choose(&pass, site->address + BRANCH_SKIP_AT, BRANCH_SKIP_IF_OFF, BRANCH_SKIP_ALWAYS,
               !site_is_wanted(plan, site, policy));
    }
    if (pass.writer.range && !os_code_close(&pass.writer) && pass.needs_more)
        loss_add(LOSS_CODE_NOT_WRITABLE);
}

/* While the plan is not active, the module's flag keeps every site off. */
void sites_patch(struct module *module, const struct plan *plan, bool is_alone)
{
    (void)is_alone;
    for (size_t i = 0; plan_is_active(plan) && i < module->place.code_count; i++)
        patch_range(module, plan, &module->place.code[i]);
}
