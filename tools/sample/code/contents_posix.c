/* ELF files, through libdw. */
#include "sample/code/contents.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "sample/code/call_frames.h"
#include "sample/machine.h"

struct object {
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
    Dwarf_Addr bias; /* what libdw adds to addresses */
};

const uint8_t *contents_bytes(const struct contents *contents, uint64_t address, size_t *available)
{
    size_t size;
    const uint8_t *file = (const uint8_t *)elf_rawfile(contents->object->elf, &size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(contents->object->elf, i, &segment); i++) {
        uint64_t within = address - segment.p_vaddr, offset = segment.p_offset + within;
        if (segment.p_type == PT_LOAD && within < segment.p_filesz && offset < size) {
            *available = MIN(size - offset, segment.p_filesz - within);
            return file + offset;
        }
    }
    return NULL;
}

static void read_sites(struct contents *contents, const struct section *table,
                       const struct section *descriptors)
{
    for (uint64_t at = table->start; at + machine.site_entry_bytes <= table->end;
         at += machine.site_entry_bytes) {
        /* The anchor is one word, whatever the size of an entry. */
        while (!contents_word(table, at) && at + 4 + machine.site_entry_bytes <= table->end)
            at += 4;
        uint64_t site = at + contents_word(table, at);
        struct site_operand operand = machine_site_operand(at, site);
        size_t size;
        struct section word = {operand.address, 0,
                               contents_bytes(contents, operand.address, &size)};
        if (site != at && word.bytes && size >= 4)
            contents_add_site(contents, site,
                              operand.base + contents_word(&word, word.start) - descriptors->start);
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
    uint32_t count = (uint32_t)contents_word(section, section->start + HEAD - 4);
    for (uint64_t at = section->start + HEAD; count-- && at + ENTRY <= section->end; at += ENTRY)
        *ARRAY_ADD(contents->symbols) =
            (struct symbol){.start = section->start + contents_word(section, at),
                            .rank = UINT_MAX,
                            .code = CODE_UNKNOWN};
}

static void read_sections(struct contents *contents, const char *path)
{
    struct section sites = {0}, descriptors = {0};
    size_t names, available;
    if (elf_getshdrstrndx(contents->object->elf, &names) != 0)
        return;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(contents->object->elf, at));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(at, &header)
                               ? elf_strptr(contents->object->elf, names, header.sh_name)
                               : NULL;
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
        contents_add_descriptors(contents, &descriptors, path);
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
        address -= contents->object->bias;
        /* malloc, not __libc_malloc; free, not cfree. */
        size_t rank = strspn(name, "_") << 20 | (GELF_ST_BIND(symbol.st_info) == STB_LOCAL) << 16 |
                      MIN(strcspn(name, "@"), UINT16_MAX);
        *ARRAY_ADD(contents->symbols) =
            (struct symbol){address, symbol.st_size ? address + symbol.st_size : 0, name, rank,
                            .code = CODE_UNKNOWN};
    }
}

bool contents_open(struct contents *contents, int descriptor, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct object *object = contents->object = memory_new(1, sizeof *object);
    object->session = dwfl_begin(&callbacks);
    object->module = dwfl_report_elf(object->session, path, path, descriptor, 0, true);
    dwfl_report_end(object->session, NULL, NULL);
    if (!object->module)
        close(descriptor);
    if (!object->module || !(object->elf = dwfl_module_getelf(object->module, &object->bias))) {
        contents_close(contents);
        return false;
    }
    read_sections(contents, path);
    read_symbols(contents, object->module);
    contents_order(contents);
    return true;
}

void contents_close(struct contents *contents)
{
    contents_free(contents);
    dwfl_end(contents->object->session);
    free(contents->object);
}

bool contents_address(const struct contents *contents, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(contents->object->elf, i, &segment); i++) {
        *address = offset - segment.p_offset + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            offset - segment.p_offset < segment.p_filesz)
            return true;
    }
    return false;
}

struct unwind_rule *contents_rule(const struct contents *contents, uint64_t address)
{
    static Dwarf_CFI *(*const tables[])(Dwfl_Module *, Dwarf_Addr *) = {dwfl_module_eh_cfi,
                                                                        dwfl_module_dwarf_cfi};
    struct unwind_rule *rule = NULL;
    for (size_t i = 0; !rule && i < COUNT_OF(tables); i++) {
        Dwarf_Addr bias = 0;
        Dwarf_CFI *table = tables[i](contents->object->module, &bias);
        rule = call_frames_rule(table, address + contents->object->bias - bias);
    }
    return rule;
}

void *contents_dwarf(const struct contents *contents, uint64_t *shift)
{
    Dwarf_Addr bias = 0;
    Dwarf *dwarf = dwfl_module_getdwarf(contents->object->module, &bias);
    *shift = contents->object->bias - bias;
    return dwarf;
}
