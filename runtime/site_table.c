#include "site_table.h"

#include "loss.h"

static bool is_readable(const struct module_place *place, const ftrace_offset *entry)
{
    return (uintptr_t)entry >= place->table_start && (uintptr_t)(entry + 1) <= place->table_end;
}

/* The descriptor and code that the entry's site names, or 0 if this word is no entry. */
static uintptr_t target_of(const struct module *module, const ftrace_offset *entry)
{
    const struct module_place *place = &module->place;
    uintptr_t site = (uintptr_t)follow(entry);
    for (size_t i = 0; i < place->code_count; i++) {
        if (site < place->code[i].start || site + ARCH_SITE_SIZE > place->code[i].end)
            continue;
        uintptr_t target = arch_site_target(site, entry);
        uintptr_t offset = target - (uintptr_t)module->functions;
        bool is_site = offset / sizeof *module->functions < module->function_count &&
                       offset % sizeof *module->functions < FTRACE_SITE_CODES;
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

void site_table_read(struct module *module)
{
    const ftrace_offset *first = table_edge(module, false), *end = table_edge(module, true);
    if (first == end)
        return;
    module->site_count = 0;
    size_t capacity = (size_t)(end - first) / ARCH_ENTRY_WORDS;
    module->sites_size = capacity * sizeof *module->sites + module->function_count;
    module->sites = os_allocate(module->sites_size);
    if (!module->sites) {
        loss_add(LOSS_MEMORY);
        return;
    }
    module->entry_traits = (uint8_t *)(module->sites + capacity);
    for (const ftrace_offset *entry = first; entry < end; entry += words_of(entry)) {
        if (!*entry)
            continue;
        uintptr_t offset = target_of(module, entry) - (uintptr_t)module->functions;
        unsigned code = offset % sizeof *module->functions;
        struct site *site = &module->sites[module->site_count++];
        *site = (struct site){
            .address = (uintptr_t)follow(entry),
            .function = (uint32_t)(offset / sizeof *module->functions),
            .kind = ftrace_site_kind_of(code),
            .code = (uint8_t)code,
            .is_wide = ftrace_site_is_wide(code),
        };
        bool calls_nothing = site->kind == FTRACE_SITE_LEAF ||
                             code == FTRACE_CODE_ENTER_CALLS_NOTHING ||
                             code == FTRACE_CODE_WIDE_ENTER_CALLS_NOTHING;
        if (site_is_entry(site))
            module->entry_traits[site->function] |=
                calls_nothing ? SOME_CALL_NOTHING : SOME_MAY_CALL;
        site->had_breakpoint =
            arch_site_has_breakpoint(site->address) || arch_site_has_breakpoint(site_start(site));
    }
}
