#include "sites.h"

#include "event.h"
#include "runtime.h"

enum { FETCH_BLOCK = 16, CACHE_LINE = 64 }; /* what stubs are aligned to */

static bool is_within(const struct code_range *range, uintptr_t address)
{
    return address >= range->start && address + ARCH_SITE_SIZE <= range->end;
}

static bool is_readable(const struct module_place *place, const ftrace_offset *entry)
{
    return (uintptr_t)entry >= place->table_start && (uintptr_t)(entry + 1) <= place->table_end;
}

/* The descriptor and kind that the entry's site names, or 0 if this word is no entry. */
static uintptr_t target_of(const struct module *module, const ftrace_offset *entry)
{
    const struct module_place *place = &module->place;
    uintptr_t site = (uintptr_t)follow(entry);
    for (size_t i = 0; i < place->code_count; i++) {
        if (!is_within(&place->code[i], site))
            continue;
        uintptr_t target = arch_site_target(site, entry);
        uintptr_t offset = target - (uintptr_t)module->functions;
        bool is_site = offset / sizeof *module->functions < module->function_count &&
                       offset % sizeof *module->functions < FTRACE_SITE_KINDS;
        return is_site ? target : 0;
    }
    return 0;
}

/* An anchor is one zero word, and no word of an entry is zero. */
static int words_of(const ftrace_offset *word)
{
    if (!*word)
        return 1;
    return ARCH_ENTRY_WORDS;
}

/* The table's start or end, found by reading that way from the anchor. Link-time optimisation can
 * leave an anchor from every object, so zero words are stepped over. */
static const ftrace_offset *table_edge(const struct module *module, bool is_end)
{
    const ftrace_offset *edge = follow(&module->abi->site_anchor);
    for (const ftrace_offset *at = edge; is_readable(&module->place, at - !is_end);) {
        bool is_anchor = !*(at - !is_end);
        int words = words_of(at - !is_end);
        const ftrace_offset *entry = is_end ? at : at - words;
        if (!is_readable(&module->place, entry) ||
            !is_readable(&module->place, entry + words - 1) ||
            (!is_anchor && !target_of(module, entry)))
            break;
        at += is_end ? words : -words;
        edge = is_anchor ? edge : at;
    }
    return edge;
}

void sites_read(struct module *module)
{
    const ftrace_offset *first = table_edge(module, false), *end = table_edge(module, true);
    if (first == end)
        return;
    module->site_capacity = (size_t)(end - first) / ARCH_ENTRY_WORDS;
    module->sites = os_allocate(module->site_capacity * sizeof *module->sites);
    if (!module->sites) {
        runtime_lose(LOSS_MEMORY);
        return;
    }
    for (const ftrace_offset *entry = first; entry < end; entry += words_of(entry)) {
        if (!*entry)
            continue;
        uintptr_t offset = target_of(module, entry) - (uintptr_t)module->functions;
        uint32_t index = (uint32_t)(offset / sizeof *module->functions);
        uint8_t kind = offset % sizeof *module->functions;
        /* An excluded function's setjmp still tells where the frames above it end. */
        if (!module->is_excluded[index] || kind == FTRACE_SITE_ARRIVE)
            module->sites[module->site_count++] =
                (struct site){.address = (uintptr_t)follow(entry),
                              .function = index,
                              .kind = kind,
                              .had_breakpoint = arch_site_has_breakpoint((uintptr_t)follow(entry))};
    }
}

/* A counting stub reads one page of counters. */
static bool can_join(const struct module *module, const struct site *site, enum stub stub)
{
    bool is_same_page = (module->first_id + site[-1].function) >> COUNTER_PAGE_SHIFT ==
                        (module->first_id + site->function) >> COUNTER_PAGE_SHIFT;
    return site->address == site[-1].address + ARCH_SITE_SIZE && site->kind <= FTRACE_SITE_LEAF &&
           !site->had_breakpoint && (stub == STUB_SAMPLED || (stub == STUB_COUNT && is_same_page));
}

/* How many sites one stub can serve, from this one on. */
static size_t run_length(const struct module *module, size_t first, enum stub stub)
{
    size_t count = 1;
    while (count < ARCH_RUN_LIMIT && first + count < module->site_count &&
           can_join(module, &module->sites[first + count], stub))
        count++;
    return count;
}

static enum stub stub_for(const struct site *site, enum stub wanted)
{
    bool is_served = wanted == STUB_COUNT ? site_is_entry(site) : site->kind <= FTRACE_SITE_LEAF;
    return is_served ? wanted : STUB_SLOW;
}

/* Gives each site its stub, at `area` and in the order of the code, and returns their size. With no
 * writer it only lays them out. `offsets` is zeroed scratch, by function and kind. */
static size_t place_stubs(struct module *module, enum stub stub, uintptr_t area, uint32_t *offsets,
                          struct code_writer *writer)
{
    uint8_t code[ARCH_STUB_LIMIT];
    size_t size = arch_write_stub_prologue(code, area), next_run = 0;
    if (writer)
        os_code_write(writer, area, code, size);
    for (size_t i = 0; i < module->site_count; i++) {
        struct site *site = &module->sites[i];
        enum stub its_stub = stub_for(site, stub);
        /* A site within a run is reached only by a jump, or when the run's stub gives way. */
        size_t count = 1;
        if (i >= next_run) {
            count = run_length(module, i, its_stub);
            next_run = i + count;
        }
        site->is_run = count > 1;
        uint32_t *offset = site->is_run ? &(uint32_t){0}
                                        : &offsets[site->function * FTRACE_SITE_KINDS + site->kind];
        if (!*offset) {
            struct stub_request request = {its_stub, site->address, count, {0}};
            for (size_t k = 0; k < count; k++)
                request.words[k] =
                    event_site_word(module->first_id + site[k].function, site[k].kind);
            size += -size % (its_stub == STUB_SAMPLED ? CACHE_LINE : FETCH_BLOCK);
            *offset = (uint32_t)size;
            size_t length = arch_write_stub(code, area + size, area, &request);
            if (writer)
                os_code_write(writer, area + size, code, length);
            size += length;
        }
        site->stub = area + *offset;
    }
    return size;
}

/* 0 if there is no memory. */
static size_t lay_out_stubs(struct module *module, enum stub stub, struct code_writer *writer)
{
    size_t scratch_size = module->function_count * FTRACE_SITE_KINDS * sizeof(uint32_t);
    uint32_t *offsets = os_allocate(scratch_size);
    if (!offsets)
        return 0;
    size_t size = place_stubs(module, stub, module->stubs[stub].start, offsets, writer);
    os_free(offsets, scratch_size);
    return size;
}

static bool make_stubs(struct module *module, enum stub stub)
{
    size_t size = lay_out_stubs(module, stub, NULL);
    struct code_range *area = &module->stubs[stub];
    if (size && area->start)
        return true;
    const struct module_place *place = &module->place;
    if (!size || !os_allocate_code(size, place->code[0].start,
                                   place->code[place->code_count - 1].end, ARCH_STUB_REACH, area)) {
        runtime_lose(size ? LOSS_CODE_NOT_WRITABLE : LOSS_MEMORY);
        return false;
    }
    struct code_writer writer;
    os_code_open(&writer, area);
    bool is_made = lay_out_stubs(module, stub, &writer) != 0;
    if (os_code_close(&writer) && is_made)
        return true;
    runtime_lose(LOSS_CODE_NOT_WRITABLE);
    os_free((void *)area->start, area->end - area->start);
    *area = (struct code_range){0};
    return false;
}

/* Links every site or, given a plan, switches them. */
static bool patch_sites(const struct module *module, const struct site_plan *plan)
{
    bool is_written = true;
    for (size_t range = 0; range < module->place.code_count; range++) {
        struct code_writer writer;
        os_code_open(&writer, &module->place.code[range]);
        for (size_t i = 0; i < module->site_count; i++) {
            const struct site *site = &module->sites[i];
            if (!is_within(writer.range, site->address))
                continue;
            bool is_on = plan && (site_is_entry(site) ? plan->entries : plan->others);
            struct site_patch patch =
                plan ? arch_switch_site(site->address, site->stub, site->is_run, is_on)
                     : arch_link_site(site->address, site->stub);
            if (!plan || !arch_site_has_breakpoint(site->address))
                os_code_write(&writer, patch.address, patch.bytes, patch.size);
            else if (is_on)
                runtime_lose(LOSS_BREAKPOINT);
        }
        is_written &= os_code_close(&writer);
    }
    if (!is_written)
        runtime_lose(LOSS_CODE_NOT_WRITABLE);
    return is_written;
}

void sites_link(struct module *module, const struct site_plan *plan)
{
    if (!module->site_count || !(plan->entries || plan->may_be_woken) || module->entries_are_on ||
        (module->is_linked && module->stub == plan->stub))
        return;
    module->stub = plan->stub;
    module->is_linked = make_stubs(module, plan->stub) && patch_sites(module, NULL);
}

void sites_switch(struct module *module, const struct site_plan *plan)
{
    if (!module->is_linked || (module->entries_are_on == plan->entries &&
                               module->others_are_on == plan->others && !plan->was_disturbed))
        return;
    module->entries_are_on = plan->entries;
    module->others_are_on = plan->others;
    patch_sites(module, plan);
}

void sites_free(struct module *module)
{
    if (module->sites)
        os_free(module->sites, module->site_capacity * sizeof *module->sites);
    for (size_t i = 0; i < sizeof module->stubs / sizeof *module->stubs; i++)
        if (module->stubs[i].start)
            os_free((void *)module->stubs[i].start, module->stubs[i].end - module->stubs[i].start);
}
