#include "export/addresses.h"

#include <string.h>

#include "base/map.h"
#include "base/search.h"
#include "base/text.h"

struct search {
    const struct trace *trace;
    const char *program;
    ARRAY(const struct trace_function *) by_name;
    uint64_t *addresses;
};

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(const struct trace_function *const *)left)->name,
                  (*(const struct trace_function *const *)right)->name);
}

static bool same_base_name(const char *a, const char *b)
{
    return strcmp(text_base_name(a), text_base_name(b)) == 0;
}

/* The one function that fits the symbol best, or NULL. Local symbols are placed first, so a global
 * one belongs to the namesake that is left. */
static const struct trace_function *owner_of(const struct search *search,
                                             const struct symbol *symbol)
{
    const struct trace_function *owner = NULL;
    int best = -1;
    const struct trace_function *key = &(struct trace_function){.name = symbol->name};
    size_t i = search_before(&key, search->by_name.items, search->by_name.count, sizeof key,
                             compare_names);
    for (; i < search->by_name.count && !compare_names(&search->by_name.items[i], &key); i++) {
        const struct trace_function *function = search->by_name.items[i];
        bool fits = symbol->file ? same_base_name(function->file, symbol->file)
                                 : !search->addresses[function - search->trace->functions.items];
        int score = 2 * same_base_name(function->module, search->program) + fits;
        if (score >= best)
            owner = score > best ? function : NULL;
        best = MAX(best, score);
    }
    return owner;
}

uint64_t *addresses_find(const struct trace *trace, const struct symbols *symbols,
                         const char *program)
{
    struct search search = {trace, program,
                            .addresses = memory_new(trace->functions.count, sizeof(uint64_t))};
    ARRAY_RESERVE(search.by_name, 1);
    for (size_t i = 0; i < trace->functions.count; i++)
        if (trace->functions.items[i].kind == FUNCTION_NATIVE)
            *ARRAY_ADD(search.by_name) = &trace->functions.items[i];
    qsort(search.by_name.items, search.by_name.count, sizeof *search.by_name.items, compare_names);

    /* Where identical code was folded, gprof shows one name for several functions. */
    const uint64_t shared = UINT64_MAX;
    struct map owners = {0};
    for (int pass = 0; pass < 3; pass++) {
        for (size_t i = 0; i < symbols->functions.count; i++) {
            const struct symbol *symbol = &symbols->functions.items[i];
            if (pass != (symbol->clone ? 2 : symbol->file ? 0 : 1))
                continue;
            const struct trace_function *owner = owner_of(&search, symbol);
            if (!owner)
                continue;
            size_t index = owner - trace->functions.items;
            uint64_t earlier = map_get(&owners, symbol->address);
            map_put(&owners, symbol->address, earlier && earlier != index + 1 ? shared : index + 1);
            if (!search.addresses[index])
                search.addresses[index] = symbol->address;
        }
    }
    for (size_t i = 0; i < trace->functions.count; i++)
        if (map_get(&owners, search.addresses[i]) == shared)
            search.addresses[i] = 0;
    map_free(&owners);
    free(search.by_name.items);
    return search.addresses;
}
