#include "stub_area.h"

#include "invariant.h"
#include "loss.h"
#include "recording.h"

enum {
    FETCH_BLOCK = 16, /* what stubs are aligned to, */
    CACHE_LINE = 64,  /* and those that write to a tape */
};

struct layout {
    const struct module *module;
    const struct plan *plan;
    struct stub_area *area;
    struct code_writer writer;
    size_t size;
};

static uint32_t id_of(const struct module *module, const struct site *site)
{
    return module->first_id + site->function;
}

static bool is_excluded(const struct layout *layout, const struct site *site)
{
    return plan_limit(layout->plan, id_of(layout->module, site)) == POLICY_OFF;
}

/* A counting stub reads one page of counters. */
static bool can_join(const struct layout *layout, const struct site *site, enum stub stub)
{
    bool is_same_page = id_of(layout->module, site - 1) >> COUNTER_PAGE_SHIFT ==
                        id_of(layout->module, site) >> COUNTER_PAGE_SHIFT;
    return (stub == STUB_SAMPLED || (stub == STUB_COUNT && is_same_page)) &&
           site_start(site) == site[-1].address + ARCH_SITE_SIZE &&
           site->kind <= FTRACE_SITE_LEAF && !site->had_breakpoint && !is_excluded(layout, site) &&
           !is_excluded(layout, site - 1);
}

/* How many sites one stub can serve, from this one on. */
static size_t row_length(const struct layout *layout, size_t first, enum stub stub)
{
    const struct module *module = layout->module;
    size_t count = 1;
    while (count < ARCH_ROW_LIMIT && first + count < module->site_count &&
           can_join(layout, &module->sites[first + count], stub))
        count++;
    return count;
}

static enum stub stub_for(const struct site *site, enum stub wanted)
{
    bool is_served = wanted == STUB_COUNT ? site_is_entry(site) : site->kind <= FTRACE_SITE_LEAF;
    return is_served ? wanted : STUB_SLOW;
}

static void append(struct layout *layout, const uint8_t *code, size_t size)
{
    const struct code_range *range = &layout->area->code;
    INVARIANT(size <= ARCH_STUB_LIMIT && layout->size + size <= range->end - range->start);
    os_code_write(&layout->writer, range->start + layout->size, code, size);
    layout->size += size;
}

static void append_stub(struct layout *layout, const struct stub_request *request)
{
    uint8_t code[ARCH_STUB_LIMIT];
    uintptr_t start = layout->area->code.start;
    append(layout, code, arch_write_stub(code, start + layout->size, start, request));
}

/* Returns the offset of what it added. */
static uint32_t add_stub(struct layout *layout, const struct site *site, size_t count,
                         enum stub stub)
{
    struct stub_request request = {
        stub, site->address, site[count - 1].address + ARCH_SITE_SIZE, count, {0}};
    for (size_t i = 0; i < count; i++)
        request.words[i] = site_word(id_of(layout->module, &site[i]), site[i].kind);
    layout->size += -layout->size % (stub == STUB_SAMPLED ? CACHE_LINE : FETCH_BLOCK);
    size_t offset = layout->size;
    if (layout->area->has_gates && site_is_entry(site)) {
        uint8_t gate[ARCH_SITE_SIZE];
        append(layout, gate, arch_write_gate(gate));
        append_stub(layout, &request);
        INVARIANT(layout->size <= offset + STUB_GATE_SPAN);
        layout->size = offset + STUB_GATE_SPAN;
        request.stub = STUB_COUNT;
    }
    append_stub(layout, &request);
    return (uint32_t)offset;
}

/* In the order of the code. `shared` is zeroed scratch, by function and kind. */
static void add_stubs(struct layout *layout, uint32_t *shared)
{
    const struct module *module = layout->module;
    uint8_t prologue[ARCH_STUB_LIMIT];
    append(layout, prologue, arch_write_stub_prologue(prologue, layout->area->code.start));
    for (size_t i = 0, next_row = 0; i < module->site_count; i++) {
        const struct site *site = &module->sites[i];
        enum stub stub = stub_for(site, layout->area->stub);
        /* A site within a row is reached only by a jump, or when the row's stub gives way. */
        size_t count = 1;
        if (i >= next_row) {
            count = row_length(layout, i, stub);
            next_row = i + count;
        }
        uint32_t *offset =
            count > 1 ? &(uint32_t){0} : &shared[site->function * FTRACE_SITE_KINDS + site->kind];
        if (!*offset)
            *offset = add_stub(layout, site, count, stub);
        layout->area->places[i] = (struct stub_place){*offset, count > 1};
    }
}

/* Code that is being written. A child that was forked meanwhile finds it here, still writable. */
static struct code_range unfinished;

static void drop_unfinished(void)
{
    uintptr_t start = unfinished.start;
    PUBLISH(unfinished.start, 0);
    if (start)
        os_free((void *)start, unfinished.end - start);
}

static bool begin_code(const struct module *module, size_t size, struct code_range *range,
                       struct code_writer *writer)
{
    const struct module_place *place = &module->place;
    drop_unfinished();
    if (!os_allocate_code(size, place->code[0].start, place->code[place->code_count - 1].end,
                          ARCH_STUB_REACH, range))
        return false;
    unfinished.end = range->end;
    PUBLISH(unfinished.start, range->start);
    os_code_open(writer, range);
    return true;
}

static bool finish_code(struct code_writer *writer)
{
    bool is_written = os_code_close(writer);
    if (!is_written)
        drop_unfinished();
    PUBLISH(unfinished.start, 0);
    return is_written;
}

/* Address space alone: what the stubs do not take is never touched. */
static size_t size_limit(const struct module *module, const struct stub_area *area)
{
    size_t each = area->has_gates ? STUB_GATE_SPAN + arch_stub_limit(STUB_COUNT)
                                  : arch_stub_limit(area->stub);
    size_t shared = module->function_count * FTRACE_SITE_KINDS;
    if (ARCH_ROW_LIMIT > 1 && (area->stub == STUB_SAMPLED || area->stub == STUB_COUNT))
        return ARCH_STUB_LIMIT + each * module->site_count;
    return ARCH_STUB_LIMIT + each * (shared < module->site_count ? shared : module->site_count);
}

static bool fill(const struct module *module, const struct plan *plan, struct stub_area *area)
{
    size_t scratch_size = module->function_count * FTRACE_SITE_KINDS * sizeof(uint32_t);
    uint32_t *scratch = os_allocate(scratch_size);
    struct layout layout = {.module = module, .plan = plan, .area = area};
    bool is_filled =
        scratch && begin_code(module, size_limit(module, area), &area->code, &layout.writer);
    if (is_filled) {
        add_stubs(&layout, scratch);
        is_filled = finish_code(&layout.writer);
    }
    if (scratch)
        os_free(scratch, scratch_size);
    if (!is_filled)
        loss_add(scratch ? LOSS_CODE_NOT_WRITABLE : LOSS_MEMORY);
    return is_filled;
}

static uint64_t hash_exclusions(const struct module *module, const struct plan *plan)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; plan->limits && i < module->function_count; i++)
        if (plan_limit(plan, module->first_id + i) == POLICY_OFF)
            hash = (hash + i + 1) * 0x9e3779b97f4a7c15u;
    return hash;
}

struct stub_area *stub_area_for(struct module *module, const struct plan *plan)
{
    /* The recorder may turn on a paused process's sites, so they must be ready for it. */
    const struct recording *recording = plan->recording;
    bool records = recording && (plan->policy != POLICY_OFF || recording->toggles);
    struct stub_area wanted = {
        .next = module->areas,
        .size = sizeof wanted + module->site_count * sizeof(struct stub_place),
        .stub = plan->follows_callers && plan->policy != POLICY_TIME ? STUB_SLOW
                : records                                            ? recording->stub
                                                                     : STUB_COUNT,
        .has_gates = records && recording->budget,
        .exclusions = hash_exclusions(module, plan),
    };
    for (struct stub_area *area = module->areas; area; area = area->next)
        if (area->stub == wanted.stub && area->has_gates == wanted.has_gates &&
            area->exclusions == wanted.exclusions)
            return area;
    struct stub_area *area = os_allocate(wanted.size);
    if (!area) {
        loss_add(LOSS_MEMORY);
        return NULL;
    }
    *area = wanted;
    if (!fill(module, plan, area)) {
        os_free(area, wanted.size);
        return NULL;
    }
    PUBLISH(module->areas, area);
    return area;
}

bool stub_area_add_detours(const struct module *module, struct stub_area *area)
{
    struct code_range range;
    struct code_writer writer;
    if (!begin_code(module, module->site_count * ARCH_DETOUR_SIZE, &range, &writer))
        return false;
    for (size_t i = 0; i < module->site_count; i++) {
        uint8_t code[ARCH_DETOUR_SIZE];
        struct site_goal goal = stub_area_goal(module, area, i);
        goal.detour = range.start + i * ARCH_DETOUR_SIZE;
        if (goal.is_wide)
            os_code_write(&writer, goal.detour, code, arch_write_detour(code, &goal));
    }
    if (!finish_code(&writer))
        return false;
    area->detours.end = range.end;
    PUBLISH(area->detours.start, range.start);
    return true;
}
