#include "sample/image.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/search.h"
#include "runtime/hook_abi.h"
#include "symbol/name.h"

struct symbol {
    uint64_t start, end; /* `end` is 0 if only the next symbol bounds it */
    const char *name;    /* NULL if only the unwind table knows it */
    unsigned rank;       /* among aliases, the lowest is shown */
    uint32_t code;
};

struct section {
    uint64_t start, end;
    const uint8_t *bytes;
};

/* Addresses are those that the file itself gives. */
struct image {
    const char *path;
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
    Dwarf_Addr bias; /* what libdw adds to them */
    ARRAY(struct symbol) symbols;
    ARRAY(uint64_t) sites;
    struct map traced_names; /* by hash */
    struct section runtime, stubs;
};

static const uint8_t *bytes_at(const struct image *image, uint64_t address, size_t *available)
{
    size_t size;
    const uint8_t *file = (const uint8_t *)elf_rawfile(image->elf, &size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(image->elf, i, &segment); i++) {
        uint64_t within = address - segment.p_vaddr, offset = segment.p_offset + within;
        if (segment.p_type == PT_LOAD && within < segment.p_filesz && offset < size) {
            *available = size - offset;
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

static void read_sites(struct image *image, const struct section *section)
{
    for (uint64_t at = section->start; at + 4 <= section->end; at += 4)
        *ARRAY_ADD(image->sites) = at + word_at(section, at);
}

static void read_descriptors(struct image *image, const struct section *section)
{
    const size_t step = sizeof(struct ftrace_descriptor);
    for (uint64_t at = section->start; at + step <= section->end; at += step) {
        size_t available;
        const char *name = (const char *)bytes_at(image, at + word_at(section, at), &available);
        if (name)
            map_put(&image->traced_names, XXH3_64bits(name, strnlen(name, available)), true);
    }
}

/* The index of the unwind table says where each function begins, even in a stripped file. */
static void read_unwind_index(struct image *image, const struct section *section)
{
    static const uint8_t usual_form[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                         DW_EH_PE_datarel | DW_EH_PE_sdata4};
    enum { HEAD = 12, ENTRY = 8 };
    if (section->end - section->start < HEAD ||
        memcmp(section->bytes, usual_form, sizeof usual_form) != 0)
        return;
    uint32_t count = (uint32_t)word_at(section, section->start + HEAD - 4);
    for (uint64_t at = section->start + HEAD; count-- && at + ENTRY <= section->end; at += ENTRY)
        *ARRAY_ADD(image->symbols) = (struct symbol){
            .start = section->start + word_at(section, at), .rank = UINT_MAX, .code = CODE_UNKNOWN};
}

static void read_sections(struct image *image)
{
    size_t names, available;
    if (elf_getshdrstrndx(image->elf, &names) != 0)
        return;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(image->elf, at));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(at, &header) ? elf_strptr(image->elf, names, header.sh_name) : NULL;
        const uint8_t *bytes = name ? bytes_at(image, header.sh_addr, &available) : NULL;
        if (!bytes || header.sh_size > available)
            continue;
        struct section section = {header.sh_addr, header.sh_addr + header.sh_size, bytes};
        if (strcmp(name, "ftrace_sites") == 0)
            read_sites(image, &section);
        else if (strcmp(name, "ftrace_functions") == 0)
            read_descriptors(image, &section);
        else if (strcmp(name, ".eh_frame_hdr") == 0)
            read_unwind_index(image, &section);
        else if (strcmp(name, ".ftrace.text") == 0)
            image->runtime = section;
        else if (strncmp(name, ".plt", 4) == 0)
            image->stubs = (struct section){image->stubs.end ? image->stubs.start : section.start,
                                            section.end, NULL};
    }
}

static void read_symbols(struct image *image)
{
    for (int i = 1, count = dwfl_module_getsymtab(image->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(image->module, i, &symbol, &address, &section, NULL, NULL);
        if (!name || !*name || section == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        address -= image->bias;
        /* malloc, not __libc_malloc; free, not cfree. */
        size_t rank = strspn(name, "_") << 20 | (GELF_ST_BIND(symbol.st_info) == STB_LOCAL) << 16 |
                      MIN(strcspn(name, "@"), UINT16_MAX);
        *ARRAY_ADD(image->symbols) = (struct symbol){
            address, symbol.st_size ? address + symbol.st_size : 0, name, rank, CODE_UNKNOWN};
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
static void settle_symbols(struct image *image)
{
    struct symbol *symbols = ARRAY_RESERVE(image->symbols, 1);
    qsort(symbols, image->symbols.count, sizeof *symbols, compare_symbols);
    size_t kept = 0;
    for (size_t i = 0; i < image->symbols.count; i++) {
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
    image->symbols.count = kept;
}

struct image *image_open(const char *path, int descriptor)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct image *image = memory_new(1, sizeof *image);
    image->path = path;
    image->session = dwfl_begin(&callbacks);
    image->module = dwfl_report_elf(image->session, path, path, descriptor, 0, true);
    dwfl_report_end(image->session, NULL, NULL);
    if (!image->module)
        close(descriptor);
    else
        image->elf = dwfl_module_getelf(image->module, &image->bias);
    if (!image->elf) {
        image_close(image);
        return NULL;
    }
    read_sections(image);
    read_symbols(image);
    settle_symbols(image);
    qsort(ARRAY_RESERVE(image->sites, 1), image->sites.count, sizeof(uint64_t), compare_addresses);
    return image;
}

void image_close(struct image *image)
{
    dwfl_end(image->session);
    free(image->symbols.items);
    free(image->sites.items);
    map_free(&image->traced_names);
    free(image);
}

static bool has_site(const struct image *image, const struct symbol *symbol)
{
    size_t at = search_before(&symbol->start, image->sites.items, image->sites.count,
                              sizeof(uint64_t), compare_addresses);
    return at < image->sites.count && image->sites.items[at] < symbol->end;
}

/* Without a version, or the suffix of a part or copy that the compiler made. */
static char *source_name(const char *symbol, bool with_signature)
{
    static const char *const suffixes[] = {"@",          ".cold",     ".part.", ".isra.",
                                           ".constprop", ".lto_priv", ".llvm."};
    char *name = memory_text(symbol, strlen(symbol));
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *suffix = strstr(name + 1, suffixes[i]);
        if (suffix)
            *suffix = 0;
    }
    char *demangled = symbol_name(name, with_signature);
    free(name);
    return demangled;
}

uint32_t code_add(struct writer *writer, const char *name, const char *module)
{
    struct trace_function function = {name, name, "", module, .kind = FUNCTION_SAMPLED};
    return writer_function(writer, &function);
}

/* Frees the name. */
static uint32_t add_unnamed(const struct image *image, struct writer *writer, char *name)
{
    uint32_t number = code_add(writer, name, image->path);
    free(name);
    return number;
}

static uint32_t identify(struct image *image, const struct symbol *symbol, struct writer *writer)
{
    if (has_site(image, symbol))
        return CODE_TRACED;
    if (!symbol->name)
        return add_unnamed(image, writer,
                           memory_format("%s+%#" PRIx64, basename(image->path), symbol->start));
    /* A traced function's cold part has no sites, and branch sites are in no table. */
    char *name = source_name(symbol->name, true), *short_name = source_name(symbol->name, false);
    uint32_t code = CODE_TRACED;
    if (!map_get(&image->traced_names, XXH3_64bits(name, strlen(name)))) {
        int line = 0;
        Dwfl_Line *row = dwfl_module_getsrc(image->module, symbol->start + image->bias);
        const char *file = row ? dwfl_lineinfo(row, NULL, &line, NULL, NULL, NULL) : NULL;
        const char *folder = file && *file != '/' && *file != '.' ? dwfl_line_comp_dir(row) : NULL;
        char *path =
            memory_format("%s%s%s", folder ? folder : "", folder ? "/" : "", file ? file : "");
        struct trace_function function = {name,        short_name,     path,
                                          image->path, (uint32_t)line, .kind = FUNCTION_SAMPLED};
        code = writer_function(writer, &function);
        free(path);
    }
    free(name);
    free(short_name);
    return code;
}

static bool find_address(const struct image *image, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
        *address = offset - segment.p_offset + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            offset - segment.p_offset < segment.p_filesz)
            return true;
    }
    return false;
}

uint32_t image_find(struct image *image, uint64_t offset, struct writer *writer)
{
    uint64_t address;
    if (!find_address(image, offset, &address))
        return CODE_UNKNOWN;
    if (address >= image->runtime.start && address < image->runtime.end)
        return CODE_TRACED;
    if (address >= image->stubs.start && address < image->stubs.end)
        return add_unnamed(image, writer, memory_format("[PLT of %s]", basename(image->path)));
    struct symbol next = {.start = address + 1};
    size_t before = search_before(&next, image->symbols.items, image->symbols.count, sizeof next,
                                  compare_symbols);
    struct symbol *symbol = before ? &image->symbols.items[before - 1] : NULL;
    if (!symbol || address >= symbol->end)
        return add_unnamed(image, writer, memory_format(CODE_UNNAMED_IN, basename(image->path)));
    if (symbol->code == CODE_UNKNOWN)
        symbol->code = identify(image, symbol, writer);
    return symbol->code;
}
