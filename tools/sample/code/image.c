#include "sample/code/image.h"

#include <inttypes.h>
#include <string.h>

#include "sample/code/debug_info.h"
#include "sample/code/flow.h"
#include "symbol/name.h"

enum { INLINED_LIMIT = 256 };

struct image {
    struct image_options options;
    struct contents contents;
    struct debug_info *debug;
    uint64_t debug_shift; /* from the file's addresses to those of its debug information */
};

/* One address, as it is being resolved. */
struct search {
    struct image *image;
    struct symbol *symbol;
    uint64_t address;
    bool is_overhead;
    uint32_t functions[INLINED_LIMIT], count;
};

struct image *image_open(int descriptor, const struct image_options *options)
{
    struct image *image = memory_new(1, sizeof *image);
    image->options = *options;
    if (!contents_open(&image->contents, descriptor, options->path)) {
        free(image);
        return NULL;
    }
    image->debug = debug_info_open(options->is_runtime || options->by_sites
                                       ? NULL
                                       : contents_dwarf(&image->contents, &image->debug_shift));
    return image;
}

void image_close(struct image *image)
{
    for (size_t i = 0; i < image->contents.symbols.count; i++)
        flow_free(image->contents.symbols.items[i].flow);
    debug_info_free(image->debug);
    contents_close(&image->contents);
    free(image);
}

static uint32_t add_traced(const struct image *image, uint32_t descriptor)
{
    return writer_function(image->options.writer,
                           &image->contents.descriptors.all.items[descriptor - 1].function);
}

/* To the descriptor's nearest site in this machine function. */
static uint64_t distance_to_site(const void *context, uint32_t descriptor)
{
    const struct search *search = context;
    size_t count;
    const struct site *sites = contents_sites(&search->image->contents, search->symbol, &count);
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        if (sites[i].descriptor == descriptor)
            least = MIN(least, (uint64_t)llabs((int64_t)(sites[i].address - search->address)));
    return least;
}

/* Frees `place`. `scope` may be NULL. */
static uint32_t add_named(const struct search *search, const char *symbol, struct scope *scope,
                          struct source_place place)
{
    const struct image_options *options = &search->image->options;
    char *name = symbol_source_name(symbol, true), *short_name = symbol_source_name(symbol, false);
    struct search start = {search->image, search->symbol,
                           .address = scope ? scope_start(scope) - search->image->debug_shift
                                            : search->symbol->start};
    struct descriptor_query query = {
        name,  scope ? scope_identifier(scope) : NULL, place.file, place.line, distance_to_site,
        &start};
    uint32_t descriptor = descriptors_find(&search->image->contents.descriptors, &query);
    struct trace_function function = {name,          short_name, place.file ? place.file : "",
                                      options->path, place.line, .kind = FUNCTION_SAMPLED};
    uint32_t code = descriptor ? add_traced(search->image, descriptor)
                               : writer_function(options->writer, &function);
    free(name);
    free(short_name);
    free(place.file);
    return code;
}

static const struct flow *flow_of(const struct search *search)
{
    size_t sites;
    contents_sites(&search->image->contents, search->symbol, &sites);
    if (sites && !search->symbol->flow)
        search->symbol->flow = flow_read(&search->image->contents, search->symbol);
    return search->symbol->flow;
}

static uint32_t identify_host(const struct search *search, struct scope *scope)
{
    struct image *image = search->image;
    const struct symbol *symbol = search->symbol;
    const char *name = symbol->name || !scope ? symbol->name : scope_name(scope);
    struct source_place place = scope ? scope_declaration(scope) : (struct source_place){0};
    if (!place.file)
        place = debug_info_line(image->debug, symbol->start + image->debug_shift);
    if (name)
        return add_named(search, name, scope, place);
    free(place.file);
    const struct flow *flow = flow_of(search);
    if (flow && flow->root)
        return add_traced(image, flow->root);
    char offset[24];
    snprintf(offset, sizeof offset, "+%#" PRIx64, symbol->start);
    return code_add_in_file(image->options.writer, "", image->options.path, offset);
}

static void add_inlined_by_scopes(struct search *search, struct scope *scope)
{
    struct image *image = search->image;
    while (search->count < INLINED_LIMIT &&
           (scope = debug_info_scope(image->debug, scope, search->address + image->debug_shift))) {
        uint32_t *code = scope_code(scope);
        if (*code == CODE_UNKNOWN && scope_name(scope))
            *code = add_named(search, scope_name(scope), scope, scope_declaration(scope));
        if (*code != CODE_UNKNOWN &&
            (*code != search->functions[search->count - 1] || !scope_may_be_part(scope)))
            search->functions[search->count++] = *code;
    }
}

static void add_inlined_by_sites(struct search *search, const struct flow *flow)
{
    uint32_t open[INLINED_LIMIT], count = 0;
    for (uint32_t nest = flow_nest(flow, search->address); nest && count < INLINED_LIMIT - 1;
         nest = flow->nests.items[nest].outer)
        open[count++] = add_traced(search->image, flow->nests.items[nest].descriptor);
    count -= count && open[count - 1] == search->functions[0];
    while (count)
        search->functions[search->count++] = open[--count];
}

static void add_functions(struct search *search)
{
    struct image *image = search->image;
    const struct flow *flow = flow_of(search);
    if (flow) {
        struct flow_blame blame = flow_blame(flow, search->address);
        search->address = blame.address;
        search->is_overhead = blame.is_overhead;
    }
    struct scope *scope =
        debug_info_scope(image->debug, NULL, search->address + image->debug_shift);
    if (search->symbol->code == CODE_UNKNOWN)
        search->symbol->code = identify_host(search, scope);
    search->functions[search->count++] = search->symbol->code;
    /* With line tables only, Clang says too little of a function to find its descriptor. */
    if ((!scope || !scope_is_declared(scope)) && flow)
        add_inlined_by_sites(search, flow);
    else if (scope)
        add_inlined_by_scopes(search, scope);
}

/* True if that is only roughly known. A cold part is jumped to, with its function open. */
static bool add_entered_functions(struct search *search)
{
    const struct contents *contents = &search->image->contents;
    if (!contents->descriptors.all.count ||
        !(search->symbol = contents_symbol(contents, search->address)))
        return false;
    if (!contents->sites.count || (search->symbol->name && strstr(search->symbol->name, ".cold"))) {
        add_functions(search);
        return !contents->sites.count;
    }
    const struct flow *flow = flow_of(search);
    search->functions[0] = CODE_UNKNOWN;
    if (flow)
        add_inlined_by_sites(search, flow);
    return false;
}

static bool holds(const struct section *section, uint64_t address)
{
    return address >= section->start && address < section->end;
}

static struct unwind_rule *read_rule(struct image *image, uint64_t address)
{
    size_t size;
    const uint8_t *code = contents_bytes(&image->contents, address, &size);
    unsigned saved = code ? machine_signal_registers(code, size) : 0;
    if (saved)
        return unwind_rule_of_signal(saved);
    struct unwind_rule *rule = contents_rule(&image->contents, address);
    /* Only GNU ld describes its PLT. */
    return !rule && holds(&image->contents.stubs, address) ? unwind_rule_at_entry() : rule;
}

static void describe(struct spot *spot, const struct search *search)
{
    struct image *image = search->image;
    const struct symbol *symbol = search->symbol;
    const struct function_table *table = writer_functions(image->options.writer);
    for (size_t i = 0; i < spot->count; i++)
        spot->is_traced |= table->functions.items[spot->functions[i]].kind == FUNCTION_NATIVE;
    spot->is_part = symbol->name ? strstr(symbol->name, ".part.") != NULL
                                 : symbol->flow && symbol->flow->is_part;
    spot->is_overhead = search->is_overhead;
    spot->is_site = contents_is_in_site(&image->contents, search->address);
    struct source_place place = debug_info_line(image->debug, search->address + image->debug_shift);
    if (place.file && place.line) {
        spot->file = function_table_text(image->options.texts, place.file);
        spot->line = place.line;
    }
    free(place.file);
}

struct spot *image_find(struct image *image, uint64_t offset)
{
    const struct contents *contents = &image->contents;
    const struct image_options *options = &image->options;
    struct search search = {.image = image};
    if (!contents_address(contents, offset, &search.address))
        return NULL;
    bool is_runtime = options->is_runtime || holds(&contents->runtime, search.address);
    bool is_rough = false;
    if (is_runtime)
        search.count = 0;
    else if (options->by_sites)
        is_rough = add_entered_functions(&search);
    else if (options->is_one_function)
        search.functions[search.count++] = code_add(options->writer, options->path, options->path);
    else if (holds(&contents->stubs, search.address))
        search.functions[search.count++] =
            code_add_in_file(options->writer, "[PLT of ", options->path, "]");
    else if ((search.symbol = contents_symbol(contents, search.address)))
        add_functions(&search);
    else
        search.functions[search.count++] = code_add_unnamed(options->writer, options->path);

    struct spot *spot = memory_new(1, sizeof *spot + search.count * sizeof *spot->functions);
    *spot = (struct spot){read_rule(image, search.address), "", .is_runtime = is_runtime,
                          .is_rough = is_rough, .count = search.count};
    memcpy(spot->functions, search.functions, search.count * sizeof *spot->functions);
    if (search.symbol)
        describe(spot, &search);
    return spot;
}
