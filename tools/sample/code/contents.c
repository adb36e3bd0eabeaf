#include "sample/code/contents.h"

#include <string.h>

#include "base/search.h"
#include "runtime/hook_abi.h"
#include "sample/machine.h"

int32_t contents_word(const struct section *section, uint64_t address)
{
    int32_t word;
    memcpy(&word, section->bytes + (address - section->start), sizeof word);
    return word;
}

void contents_add_site(struct contents *contents, uint64_t address, uint64_t within)
{
    const size_t step = sizeof(struct ftrace_descriptor);
    unsigned code = within % step;
    if (within / step < contents->descriptors.all.count && code < FTRACE_SITE_CODES)
        *ARRAY_ADD(contents->sites) =
            (struct site){address, (uint32_t)(within / step) + 1, ftrace_site_kind_of(code)};
}

static const char *text_at(const struct contents *contents, const struct section *section,
                           uint64_t field)
{
    size_t size;
    const uint8_t *text = contents_bytes(contents, field + contents_word(section, field), &size);
    return text && memchr(text, 0, size) ? (const char *)text : "";
}

void contents_add_descriptors(struct contents *contents, const struct section *section,
                              const char *path)
{
    const size_t step = sizeof(struct ftrace_descriptor);
    for (uint64_t at = section->start; at + step <= section->end; at += step) {
        struct trace_function function = {
            .name = text_at(contents, section, at + offsetof(struct ftrace_descriptor, name)),
            .short_name =
                text_at(contents, section, at + offsetof(struct ftrace_descriptor, short_name)),
            .file = text_at(contents, section, at + offsetof(struct ftrace_descriptor, file)),
            .module = path,
            .line = (uint32_t)contents_word(section, at + offsetof(struct ftrace_descriptor, line)),
            .kind = FUNCTION_NATIVE,
        };
        descriptors_add(&contents->descriptors, &function);
    }
}

static int compare_addresses(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    return a->start != b->start ? compare_addresses(&a->start, &b->start)
                                : (a->rank > b->rank) - (a->rank < b->rank);
}

/* Leaves one symbol for each address, in order, each with an end. */
static void order_symbols(struct contents *contents)
{
    struct symbol *symbols = ARRAY_RESERVE(contents->symbols, 1);
    qsort(symbols, contents->symbols.count, sizeof *symbols, compare_symbols);
    size_t kept = 0;
    for (size_t i = 0; i < contents->symbols.count; i++) {
        struct symbol *last = kept ? &symbols[kept - 1] : NULL;
        if (last && (symbols[i].start == last->start || symbols[i].end < last->end) &&
            symbols[i].start < MAX(last->end, last->start + 1))
            continue;
        if (last && !last->end)
            last->end = symbols[i].start;
        symbols[kept++] = symbols[i];
    }
    if (kept && !symbols[kept - 1].end)
        symbols[kept - 1].end = UINT64_MAX;
    contents->symbols.count = kept;
}

void contents_order(struct contents *contents)
{
    order_symbols(contents);
    qsort(ARRAY_RESERVE(contents->sites, 1), contents->sites.count, sizeof(struct site),
          compare_addresses);
}

void contents_free(struct contents *contents)
{
    free(contents->symbols.items);
    free(contents->sites.items);
    descriptors_free(&contents->descriptors);
}

struct symbol *contents_symbol(const struct contents *contents, uint64_t address)
{
    struct symbol *symbols = contents->symbols.items, next = {.start = address + 1};
    size_t before =
        search_before(&next, symbols, contents->symbols.count, sizeof next, compare_symbols);
    return before && address < symbols[before - 1].end ? &symbols[before - 1] : NULL;
}

const uint8_t *contents_code(const struct contents *contents, const struct symbol *symbol,
                             size_t *size)
{
    const uint8_t *code = contents_bytes(contents, symbol->start, size);
    *size = code ? MIN(*size, symbol->end - symbol->start) : 0;
    return code;
}

static size_t sites_before(const struct contents *contents, uint64_t address)
{
    return search_before(&address, contents->sites.items, contents->sites.count,
                         sizeof(struct site), compare_addresses);
}

const struct site *contents_sites(const struct contents *contents, const struct symbol *symbol,
                                  size_t *count)
{
    size_t first = sites_before(contents, symbol->start);
    *count = MAX(first, sites_before(contents, symbol->end)) - first;
    return contents->sites.items + first;
}

bool contents_is_in_site(const struct contents *contents, uint64_t address)
{
    size_t before = sites_before(contents, address + 1);
    return before && address - contents->sites.items[before - 1].address < machine.site_bytes;
}
