#include "sample/jit/gdb_elf.h"

#include <gelf.h>
#include <string.h>

#include "base/memory.h"
#include "symbol/name.h"

static const char descriptor_name[] = "__jit_debug_descriptor";

struct table {
    Elf_Data *symbols, *names;
};

/* Both are NULL, or neither. */
static struct table find_table(Elf *elf, unsigned type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != type)
            continue;
        struct table table = {elf_getdata(section, NULL),
                              elf_rawdata(elf_getscn(elf, header.sh_link), NULL)};
        if (table.symbols && table.symbols->d_buf && table.names && table.names->d_buf)
            return table;
        break;
    }
    return (struct table){0};
}

/* Points at the name, which need not be terminated, and gives its length. */
static size_t name_of(struct table table, const GElf_Sym *symbol, const char **name)
{
    size_t offset = MIN(symbol->st_name, table.names->d_size);
    *name = (const char *)table.names->d_buf + offset;
    return strnlen(*name, MIN(table.names->d_size - offset, JIT_NAME_LIMIT - 1));
}

static bool find_descriptor(struct table table, GElf_Sym *symbol)
{
    /* Nearly every file is turned down here, at the speed of memory. */
    if (!table.names ||
        !memmem(table.names->d_buf, table.names->d_size, descriptor_name, sizeof descriptor_name))
        return false;
    for (int i = 1; gelf_getsym(table.symbols, i, symbol); i++) {
        const char *name;
        if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
            name_of(table, symbol, &name) == sizeof descriptor_name - 1 &&
            memcmp(name, descriptor_name, sizeof descriptor_name - 1) == 0)
            return true;
    }
    return false;
}

struct gdb_place gdb_elf_find_descriptor(int file)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    struct gdb_place place = {0};
    GElf_Sym symbol;
    GElf_Phdr segment;
    if (gelf_getclass(elf) == ELFCLASS64 &&
        (find_descriptor(find_table(elf, SHT_DYNSYM), &symbol) ||
         find_descriptor(find_table(elf, SHT_SYMTAB), &symbol)))
        for (int i = 0; !place.code_size && gelf_getphdr(elf, i, &segment); i++)
            if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
                place = (struct gdb_place){segment.p_offset, segment.p_filesz,
                                           symbol.st_value - segment.p_vaddr};
    elf_end(elf);
    return place;
}

/* A JIT writes into a relocatable object where it put each section. 0 if it did not. */
static uint64_t address_of(Elf *elf, const GElf_Ehdr *header, const GElf_Sym *symbol)
{
    GElf_Shdr section;
    if (symbol->st_shndx == SHN_UNDEF)
        return 0;
    if (header->e_type != ET_REL || symbol->st_shndx == SHN_ABS)
        return symbol->st_value;
    return gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section)
               ? section.sh_addr + symbol->st_value
               : 0;
}

const char *gdb_elf_parse(uint8_t *object, size_t size,
                          void (*take)(void *context, const struct jit_entry *entry), void *context)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)object, size);
    GElf_Ehdr header;
    bool is_elf = gelf_getehdr(elf, &header);
    struct table table = is_elf ? find_table(elf, SHT_SYMTAB) : (struct table){0};
    const char *fault = !is_elf ? "is not ELF" : !table.symbols ? "has no symbol table" : NULL;
    /* Symbols can share one long name, and we would keep a copy for each. */
    size_t room = 4 * size + JIT_NAME_LIMIT;
    GElf_Sym symbol;
    for (int i = 1; !fault && gelf_getsym(table.symbols, i, &symbol); i++) {
        const char *name;
        size_t length = name_of(table, &symbol, &name);
        uint64_t address = address_of(elf, &header, &symbol);
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !length || !address ||
            address + symbol.st_size <= address)
            continue;
        if (length > room) {
            fault = "has names far longer than itself";
            break;
        }
        room -= length;
        char *mangled = memory_text(name, length), *spelled = symbol_name(mangled, true);
        spelled[strnlen(spelled, JIT_NAME_LIMIT - 1)] = 0;
        if (*spelled)
            take(context, &(struct jit_entry){address, symbol.st_size, .name = spelled});
        free(spelled);
        free(mangled);
    }
    elf_end(elf);
    return fault;
}
