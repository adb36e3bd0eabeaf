#include "sites.h"

#include "invariant.h"
#include "loss.h"
#include "recording.h"
#include "stub_area.h"

/* One pass over the sites in one range of code, in which each takes a step toward its goal. */
struct pass {
    const struct code_range *range;
    struct code_writer writer; /* opened at the first write */
    bool is_alone, is_unfinished;
};

static void step(struct pass *pass, struct site_goal *goal)
{
    goal->is_alone = pass->is_alone;
    struct site_patch patch = arch_next_patch(goal);
    if (!patch.size)
        return;
    if (!pass->writer.range)
        os_code_open(&pass->writer, pass->range);
    os_code_write(&pass->writer, patch.address, patch.bytes, patch.size);
    pass->is_unfinished |= !patch.is_last;
}

static bool may_increment(const struct module *module, const struct plan *plan,
                          const struct site *site, uint32_t id)
{
    return site->is_wide && !module->lacks_in_line &&
           id >> COUNTER_PAGE_SHIFT < plan->in_line_pages &&
           (plan->in_line == IN_LINE_ALL ||
            (plan->in_line == IN_LINE_SOME && arch_can_share_increment(site->address))) &&
           !arch_site_has_breakpoint(site_start(site));
}

static void step_sites(struct pass *pass, const struct module *module, const struct plan *plan)
{
    for (size_t i = 0; i < module->site_count; i++) {
        const struct site *site = &module->sites[i];
        if (site->address < pass->range->start || site->address >= pass->range->end)
            continue;
        uint32_t id = module->first_id + site->function;
        enum policy policy = plan_site_policy(plan, id);
        struct site_goal goal = stub_area_goal(module, module->linked, i);
        if (!site_is_wanted(plan, site, policy)) {
            goal.state = SITE_OFF;
        } else if (policy == POLICY_COUNT && may_increment(module, plan, site, id)) {
            goal.state = SITE_INCREMENT;
            goal.counter = (id >> COUNTER_PAGE_SHIFT) * COUNTER_STRIDE +
                           id % COUNTER_PAGE_SIZE * (uint32_t)sizeof(uint64_t);
        }
        step(pass, &goal);
        if ((goal.state == SITE_CALL || goal.state == SITE_JUMP) &&
            arch_site_has_breakpoint(site->address))
            loss_add(LOSS_BREAKPOINT);
    }
}

/* A site's own operand cannot change while it is on, so it is its stub that is demoted. */
static void step_gates(struct pass *pass, const struct module *module, const struct plan *plan)
{
    for (size_t i = 0; i < module->site_count; i++) {
        const struct site *site = &module->sites[i];
        if (!site_is_entry(site))
            continue;
        uintptr_t gate = stub_area_goal(module, module->linked, i).stub;
        bool is_open = plan_limit(plan, module->first_id + site->function) == POLICY_COUNT;
        step(pass, &(struct site_goal){.address = gate,
                                       .stub = gate + STUB_GATE_SPAN,
                                       .state = is_open ? SITE_JUMP : SITE_OFF});
    }
}

typedef void stepper(struct pass *pass, const struct module *module, const struct plan *plan);

static void patch_range(const struct module *module, const struct plan *plan, bool is_alone,
                        const struct code_range *range, stepper *step_all)
{
    /* A fork may have come while the range was open, which only closing it again repairs. */
    bool must_close = !module->patched_for;
    for (bool is_unfinished = true; is_unfinished; must_close = false) {
        struct pass pass = {.range = range, .is_alone = is_alone};
        if (must_close)
            os_code_open(&pass.writer, range);
        step_all(&pass, module, plan);
        if (pass.writer.range && !os_code_close(&pass.writer)) {
            loss_add(LOSS_CODE_NOT_WRITABLE);
            return;
        }
        is_unfinished = pass.is_unfinished;
    }
}

static bool can_write_directly(const struct module *module)
{
    struct code_writer writer;
    os_code_open(&writer, &module->place.code[0]);
    return os_code_close(&writer) && writer.is_direct;
}

void sites_patch(struct module *module, const struct plan *plan, bool is_alone)
{
    bool is_on = plan_is_active(plan);
    bool may_be_woken = recording_is_poised(plan->recording);
    if (!module->site_count || !(is_on || may_be_woken || module->linked))
        return;
    /* Sites that are on keep their stubs: every kind does the right thing, if more slowly. */
    if (!module->is_on && (is_on || may_be_woken)) {
        struct stub_area *area = stub_area_for(module, plan);
        if (!area)
            return;
        module->linked = area;
    }
    struct stub_area *area = module->linked;
    if (plan->in_line == IN_LINE_SOME && !area->detours.start && !module->lacks_in_line)
        module->lacks_in_line = !can_write_directly(module) || !stub_area_add_detours(module, area);
    INVARIANT(plan->in_line != IN_LINE_ALL || is_alone);
    PUBLISH(module->is_on, module->is_on || is_on);
    if (area->has_gates)
        patch_range(module, plan, is_alone, &area->code, step_gates);
    for (size_t i = 0; i < module->place.code_count; i++)
        patch_range(module, plan, is_alone, &module->place.code[i], step_sites);
    PUBLISH(module->is_on, is_on);
}

static void step_unlinking(struct pass *pass, const struct module *module, const struct plan *plan)
{
    (void)plan;
    for (size_t i = 0; i < module->site_count; i++) {
        const struct site *site = &module->sites[i];
        if (site->address >= pass->range->start && site->address < pass->range->end)
            step(pass, &(struct site_goal){.address = site->address,
                                           .stub = (uintptr_t)&module->functions[site->function] +
                                                   site->code,
                                           .state = SITE_OFF,
                                           .is_wide = site->is_wide});
    }
}

void sites_unlink(struct module *module)
{
    if (module->is_on || !module->linked)
        return;
    for (size_t i = 0; i < module->place.code_count; i++)
        patch_range(module, NULL, os_is_alone(), &module->place.code[i], step_unlinking);
    module->linked = NULL;
}
