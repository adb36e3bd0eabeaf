#include "sample/code/contents.h"

#include <dwarf.h>
#include <limits.h>
#include <string.h>

#include "base/search.h"
#include "runtime/hook_abi.h"
#include "sample/machine.h"

const uint8_t *contents_bytes(const struct contents *contents, uint64_t address, size_t *available)
{
    size_t size;
    const uint8_t *file = (const uint8_t *)elf_rawfile(contents->elf, &size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(contents->elf, i, &segment); i++) {
        uint64_t within = address - segment.p_vaddr, offset = segment.p_offset + within;
        if (segment.p_type == PT_LOAD && within < segment.p_filesz && offset < size) {
            *available = MIN(size - offset, segment.p_filesz - within);
            return file + offset;
        }
    }
    return NULL;
}

static int32_t word_at(const struct section *section, uint64_t address)
{
    int32_t word;
    memcpy(&word, section->bytes + (address - section->start), sizeof word);
    return word;
}

static void read_sites(struct contents *contents, const struct section *table,
                       const struct section *descriptors)
{
    const size_t step = sizeof(struct ftrace_descriptor);
    for (uint64_t at = table->start; at + machine.site_entry_bytes <= table->end;
         at += machine.site_entry_bytes) {
        /* The anchor is one word, whatever the size of an entry. */
        while (!word_at(table, at) && at + 4 + machine.site_entry_bytes <= table->end)
            at += 4;
        uint64_t site = at + word_at(table, at);
        struct site_operand operand = machine_site_operand(at, site);
        size_t size;
        struct section word = {operand.address, 0,
                               contents_bytes(contents, operand.address, &size)};
        if (site == at || !word.bytes || size < 4)
            continue;
        uint64_t within = operand.base + word_at(&word, word.start) - descriptors->start;
        unsigned code = within % step;
        if (within / step < contents->descriptors.all.count && code < FTRACE_SITE_CODES)
            *ARRAY_ADD(contents->sites) =
                (struct site){site, (uint32_t)(within / step) + 1, ftrace_site_kind_of(code)};
    }
}

static const char *text_at(const struct contents *contents, const struct section *section,
                           uint64_t field)
{
    size_t size;
    const uint8_t *text = contents_bytes(contents, field + word_at(section, field), &size);
    return text && memchr(text, 0, size) ? (const char *)text : "";
}

static void read_descriptors(struct contents *contents, const struct section *section,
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
            .line = (uint32_t)word_at(section, at + offsetof(struct ftrace_descriptor, line)),
            .kind = FUNCTION_NATIVE,
        };
        descriptors_add(&contents->descriptors, &function);
    }
}

/* The index of the unwind table says where each function begins, even in a stripped file. */
static void read_unwind_index(struct contents *contents, const struct section *section)
{
    static const uint8_t usual_form[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                         DW_EH_PE_datarel | DW_EH_PE_sdata4};
    enum { HEAD = 12, ENTRY = 8 };
    if (section->end - section->start < HEAD ||
        memcmp(section->bytes, usual_form, sizeof usual_form) != 0)
        return;
    uint32_t count = (uint32_t)word_at(section, section->start + HEAD - 4);
    for (uint64_t at = section->start + HEAD; count-- && at + ENTRY <= section->end; at += ENTRY)
        *ARRAY_ADD(contents->symbols) = (struct symbol){
            .start = section->start + word_at(section, at), .rank = UINT_MAX, .code = CODE_UNKNOWN};
}

static void read_sections(struct contents *contents, const char *path)
{
    struct section sites = {0}, descriptors = {0};
    size_t names, available;
    if (elf_getshdrstrndx(contents->elf, &names) != 0)
        return;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(contents->elf, at));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(at, &header) ? elf_strptr(contents->elf, names, header.sh_name) : NULL;
        const uint8_t *bytes = name ? contents_bytes(contents, header.sh_addr, &available) : NULL;
        if (!bytes || header.sh_size > available)
            continue;
        struct section section = {header.sh_addr, header.sh_addr + header.sh_size, bytes};
        if (strcmp(name, "ftrace_sites") == 0)
            sites = section;
        else if (strcmp(name, "ftrace_functions") == 0)
            descriptors = section;
        else if (strcmp(name, ".eh_frame_hdr") == 0)
            read_unwind_index(contents, &section);
        else if (strcmp(name, ".ftrace.text") == 0)
            contents->runtime = section;
        else if (strncmp(name, ".plt", 4) == 0)
            contents->stubs = (struct section){
                contents->stubs.end ? contents->stubs.start : section.start, section.end, NULL};
    }
    if (descriptors.bytes)
        read_descriptors(contents, &descriptors, path);
    if (sites.bytes)
        read_sites(contents, &sites, &descriptors);
}

static void read_symbols(struct contents *contents, Dwfl_Module *module)
{
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &address, &section, NULL, NULL);
        if (!name || !*name || section == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        address -= contents->bias;
        /* malloc, not __libc_malloc; free, not cfree. */
        size_t rank = strspn(name, "_") << 20 | (GELF_ST_BIND(symbol.st_info) == STB_LOCAL) << 16 |
                      MIN(strcspn(name, "@"), UINT16_MAX);
        *ARRAY_ADD(contents->symbols) =
            (struct symbol){address, symbol.st_size ? address + symbol.st_size : 0, name, rank,
                            .code = CODE_UNKNOWN};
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

bool contents_read(struct contents *contents, Dwfl_Module *module, const char *path)
{
    contents->elf = dwfl_module_getelf(module, &contents->bias);
    if (!contents->elf)
        return false;
    read_sections(contents, path);
    read_symbols(contents, module);
    order_symbols(contents);
    qsort(ARRAY_RESERVE(contents->sites, 1), contents->sites.count, sizeof(struct site),
          compare_addresses);
    return true;
}

void contents_free(struct contents *contents)
{
    free(contents->symbols.items);
    free(contents->sites.items);
    descriptors_free(&contents->descriptors);
}

bool contents_address(const struct contents *contents, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(contents->elf, i, &segment); i++) {
        *address = offset - segment.p_offset + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            offset - segment.p_offset < segment.p_filesz)
            return true;
    }
    return false;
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
