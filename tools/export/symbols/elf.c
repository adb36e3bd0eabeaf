#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "export/symbols.h"
#include "symbol/name.h"

/* Of the suffixes that compilers add to a local symbol, gprof knows only these. */
static bool gprof_knows_suffix(const char *suffix)
{
    while (*suffix) {
        if (strncmp(suffix, ".constprop.", 11) == 0)
            suffix += 10;
        else if (strncmp(suffix, ".clone.", 7) == 0)
            suffix += 6;
        size_t digits = *suffix == '.' ? strspn(suffix + 1, "0123456789") : 0;
        if (!digits)
            return false;
        suffix += 1 + digits;
    }
    return true;
}

static void add_function(struct symbols *symbols, const char *name, const char *file,
                         uint64_t address)
{
    size_t length = strcspn(name, ".");
    if (!gprof_knows_suffix(name + length) || (file && strchr(name, '$')))
        return;
    char *mangled = memory_text(name, length);
    *ARRAY_ADD(symbols->functions) =
        (struct symbol){symbol_name(mangled, true), file ? memory_text(file, strlen(file)) : NULL,
                        address, .clone = name[length]};
    free(mangled);
}

static void read_table(Elf *elf, Elf_Scn *section, size_t names, struct symbols *symbols)
{
    Elf_Data *table = elf_getdata(section, NULL);
    const char *file = "";
    GElf_Sym symbol;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            file = name;
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
            add_function(symbols, name, GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? file : NULL,
                         symbol.st_value);
    }
}

bool symbols_read(const char *path, struct symbols *symbols, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0)
        return fail(error, "gmon needs the symbols of %s: %s.\nName the program with --program.",
                    path, strerror(errno));
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    GElf_Ehdr header;
    bool is_elf = elf && gelf_getehdr(elf, &header);
    if (is_elf) {
        symbols->entry = header.e_entry;
        symbols->address_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
        symbols->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
        GElf_Shdr details;
        for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
            if (gelf_getshdr(section, &details) && details.sh_type == SHT_SYMTAB)
                read_table(elf, section, details.sh_link, symbols);
    }
    elf_end(elf);
    close(descriptor);
    if (!symbols->functions.count)
        return fail(error, "%s %s.\nName the unstripped program with --program.", path,
                    is_elf ? "has no symbol table" : "is not an ELF program");
    return true;
}
