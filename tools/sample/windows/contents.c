/* PE files. Names come from COFF symbols and from exports. */
#include "sample/code/contents.h"

#include <limits.h>
#include <string.h>

#include "sample/rule.h"
#include "sample/unwind.h"
#include "sample/windows/branch_site.h"
#include "sample/windows/depths.h"
#include "sample/windows/seh.h"

struct object {
    struct pe pe;
    char (
        *short_names)[IMAGE_SIZEOF_SHORT_NAME + 1]; /* by symbol, since they may be unterminated */
    struct map depths;                              /* by the function's start */
};

const uint8_t *contents_bytes(const struct contents *contents, uint64_t address, size_t *size)
{
    return pe_rest(&contents->object->pe, address, size);
}

bool contents_address(const struct contents *contents, uint64_t offset, uint64_t *address)
{
    *address = offset;
    return pe_is_code(&contents->object->pe, offset);
}

static void add_name(struct contents *contents, uint64_t address, const char *name, bool is_local)
{
    if (!name || !*name || *name == '.' || !pe_is_code(&contents->object->pe, address))
        return;
    /* ocamlopt marks the ends of each unit's code, and the linker those of its own lists. */
    bool is_mark =
        strstr(name, "code_begin") || strstr(name, "code_end") || strstr(name, "_LIST__");
    size_t rank = (size_t)is_mark << 30 | MIN(strspn(name, "_"), 255) << 20 | is_local << 16 |
                  strnlen(name, UINT16_MAX);
    *ARRAY_ADD(contents->symbols) = (struct symbol){address, 0, name, rank, .code = CODE_UNKNOWN};
}

/* Assembly gives its functions no type, so any global in the code is taken for one. */
static void read_symbols(struct contents *contents)
{
    struct object *object = contents->object;
    const struct pe *pe = &object->pe;
    uint64_t start = pe->headers->FileHeader.PointerToSymbolTable;
    uint64_t count = pe->headers->FileHeader.NumberOfSymbols;
    const IMAGE_SYMBOL *symbols = start ? pe_at_offset(pe, start, count * sizeof *symbols) : NULL;
    if (!symbols)
        return;
    object->short_names = memory_new(count + 1, sizeof *object->short_names);
    for (size_t i = 0; i < count; i += 1 + symbols[i].NumberOfAuxSymbols) {
        const IMAGE_SYMBOL *symbol = &symbols[i];
        size_t section = (uint16_t)symbol->SectionNumber - (size_t)1;
        bool is_local = symbol->StorageClass != IMAGE_SYM_CLASS_EXTERNAL;
        if (section >= pe->section_count || (is_local && !ISFCN(symbol->Type)))
            continue;
        const char *name =
            symbol->N.Name.Short
                ? memcpy(object->short_names[i], symbol->N.ShortName, IMAGE_SIZEOF_SHORT_NAME)
                : pe_at_offset(pe, start + count * sizeof *symbols + symbol->N.Name.Long, 1);
        add_name(contents, (uint64_t)pe->sections[section].VirtualAddress + symbol->Value, name,
                 is_local);
    }
}

static void read_exports(struct contents *contents)
{
    const struct pe *pe = &contents->object->pe;
    IMAGE_DATA_DIRECTORY place =
        pe->headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT];
    const IMAGE_EXPORT_DIRECTORY *table = pe_at(pe, place.VirtualAddress, sizeof *table);
    if (!table)
        return;
    const uint32_t *names = pe_at(pe, table->AddressOfNames, 4ull * table->NumberOfNames);
    const uint16_t *indexes = pe_at(pe, table->AddressOfNameOrdinals, 2ull * table->NumberOfNames);
    const uint32_t *starts = pe_at(pe, table->AddressOfFunctions, 4ull * table->NumberOfFunctions);
    for (size_t i = 0; names && indexes && starts && i < table->NumberOfNames; i++)
        if (indexes[i] < table->NumberOfFunctions)
            add_name(contents, starts[indexes[i]], pe_at(pe, names[i], 1), false);
}

/* The unwind table says where each function begins and ends, even in a stripped file. */
static void read_extents(struct contents *contents)
{
    const struct pe *pe = &contents->object->pe;
    for (size_t i = 0; i < contents->symbols.count; i++) {
        struct symbol *symbol = &contents->symbols.items[i];
        const RUNTIME_FUNCTION *function = seh_function(pe, symbol->start);
        symbol->end =
            function && function->BeginAddress == symbol->start ? function->EndAddress : 0;
    }
    size_t count;
    const RUNTIME_FUNCTION *functions = pe_functions(pe, &count);
    for (size_t i = 0; i < count; i++)
        if (functions[i].BeginAddress < functions[i].EndAddress)
            *ARRAY_ADD(contents->symbols) =
                (struct symbol){functions[i].BeginAddress, functions[i].EndAddress, NULL, UINT_MAX,
                                .code = CODE_UNKNOWN};
}

static struct section section_of(const struct pe *pe, const IMAGE_SECTION_HEADER *header)
{
    size_t size;
    const uint8_t *bytes = pe_rest(pe, header->VirtualAddress, &size);
    return (struct section){header->VirtualAddress, header->VirtualAddress + (bytes ? size : 0),
                            bytes};
}

static void find_sites(struct contents *contents, const struct section *code, uint64_t descriptors)
{
    for (uint64_t at = code->start; at < code->end; at++) {
        uint64_t end = at + BRANCH_SITE_BYTES;
        if (is_branch_site(code->bytes + (at - code->start), code->end - at))
            contents_add_site(contents, at, end + contents_word(code, end - 4) - descriptors);
    }
}

static void read_traced(struct contents *contents, const struct section *ours, const char *path)
{
    const struct pe *pe = &contents->object->pe;
    if (ours->end - ours->start < sizeof(struct ftrace_module))
        return;
    uint64_t begin = ours->start + offsetof(struct ftrace_module, functions_begin);
    uint64_t end = ours->start + offsetof(struct ftrace_module, functions_end);
    begin += contents_word(ours, begin);
    end += contents_word(ours, end);
    struct section descriptors = {begin, end, pe_at(pe, begin, end - begin)};
    if (!descriptors.bytes)
        return;
    contents_add_descriptors(contents, &descriptors, path);
    for (size_t i = 0; i < pe->section_count; i++) {
        struct section code = section_of(pe, &pe->sections[i]);
        if (pe_is_code(pe, code.start))
            find_sites(contents, &code, begin);
    }
}

bool contents_open(struct contents *contents, int descriptor, const char *path)
{
    struct object object = {0};
    if (!pe_read(&object.pe, descriptor))
        return false;
    contents->object = memcpy(memory_new(1, sizeof object), &object, sizeof object);
    read_symbols(contents);
    read_exports(contents);
    read_extents(contents);
    for (size_t i = 0; i < object.pe.section_count && !contents->descriptors.all.count; i++) {
        struct section section = section_of(&object.pe, &object.pe.sections[i]);
        if (!memcmp(object.pe.sections[i].Name, FTRACE_COFF_SECTION, sizeof FTRACE_COFF_SECTION))
            read_traced(contents, &section, path);
    }
    contents_order(contents);
    return true;
}

void contents_close(struct contents *contents)
{
    contents_free(contents);
    map_free_with(&contents->object->depths, free);
    free(contents->object->short_names);
    free(contents->object->pe.file);
    free(contents->object);
}

static bool is_outermost(const struct symbol *symbol)
{
    return symbol && symbol->name &&
           (strcmp(symbol->name, "RtlUserThreadStart") == 0 ||
            strcmp(symbol->name, "RtlUserFiberStart") == 0);
}

struct unwind_rule *contents_rule(const struct contents *contents, uint64_t address)
{
    struct object *object = contents->object;
    const struct symbol *symbol = contents_symbol(contents, address);
    if (is_outermost(symbol))
        return rule_finish(&(struct rule_builder){.count = 0},
                           &(struct unwind_rule){.is_outermost = true});
    const RUNTIME_FUNCTION *function = seh_function(&object->pe, address);
    if (function)
        return seh_rule(&object->pe, function, address);
    if (!symbol) /* a leaf needs no table */
        return unwind_rule_at_entry();
    struct depths *depths = (void *)(uintptr_t)map_get(&object->depths, symbol->start);
    if (!depths) {
        size_t size;
        const uint8_t *code = contents_code(contents, symbol, &size);
        depths = depths_read(code, size);
        map_put(&object->depths, symbol->start, (uintptr_t)depths);
    }
    return depths_rule(depths, address - symbol->start);
}

void *contents_dwarf(const struct contents *contents, uint64_t *shift)
{
    (void)contents;
    *shift = 0;
    return NULL;
}
