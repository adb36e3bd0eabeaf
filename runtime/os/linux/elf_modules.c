/* Finds modules through the program headers that the loader has mapped. */
#include "elf_modules.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "module.h"

static const ElfW(Phdr) * segment_holding(const struct dl_phdr_info *object, const void *address)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

/* mold puts notes of both alignments in one segment, which cannot then be walked note by note. */
static const void *next_note(const void *from, const void *end, uint32_t type)
{
    static const struct {
        ElfW(Nhdr) header;
        char name[(sizeof FTRACE_NOTE_NAME + 3) / 4 * 4];
    } note = {{sizeof FTRACE_NOTE_NAME, 0, 0}, FTRACE_NOTE_NAME};
    for (const char *at = from; at + sizeof note <= (const char *)end; at += 4) {
        const ElfW(Nhdr) *header = (const void *)at;
        if (header->n_namesz == note.header.n_namesz && header->n_type == type &&
            memcmp(header + 1, note.name, sizeof FTRACE_NOTE_NAME) == 0 &&
            header->n_descsz <= (size_t)((const char *)end - at) - sizeof note)
            return at + sizeof note;
    }
    return NULL;
}

static const struct ftrace_values *find_values(const struct dl_phdr_info *object)
{
    const struct ftrace_values *values = NULL;
    for (int i = 0; i < object->dlpi_phnum && !values; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE && segment_holding(object, start))
            values = next_note(start, start + segment->p_memsz, FTRACE_VALUES_NOTE_TYPE);
    }
    return values;
}

struct search {
    const struct ftrace_module *module;
    struct module_place *place;
};

static int describe_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    const struct search *search = context;
    const ElfW(Phdr) *table = segment_holding(object, follow(&search->module->site_anchor));
    if (!table)
        return 0;
    struct module_place *place = search->place;
    *place = (struct module_place){
        .path = *object->dlpi_name ? object->dlpi_name : os_program_path(),
        .table_start = object->dlpi_addr + table->p_vaddr,
        .table_end = object->dlpi_addr + table->p_vaddr + table->p_memsz,
        .values = find_values(object),
    };
    int protection = PROT_READ | PROT_EXEC;
#ifdef LINUX_HAS_GUARDED_PAGES
    protection |= linux_code_guard(object);
#endif
    for (int i = 0; i < object->dlpi_phnum && place->code_count < MODULE_CODE_RANGES; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            place->code[place->code_count++] =
                (struct code_range){start, start + segment->p_memsz,
                                    protection | (segment->p_flags & PF_W ? PROT_WRITE : 0)};
    }
    return 1;
}

bool os_find_module(const struct ftrace_module *module, struct module_place *place)
{
    return dl_iterate_phdr(describe_object, &(struct search){module, place}) != 0;
}

const struct ftrace_module *elf_next_module(const void *from, const void *end)
{
    return next_note(from, end, FTRACE_NOTE_TYPE);
}

bool elf_has_module(const struct dl_phdr_info *object)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE && segment_holding(object, start) &&
            elf_next_module(start, start + segment->p_memsz))
            return true;
    }
    return false;
}

static int register_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type != PT_NOTE || !segment_holding(object, start))
            continue;
        for (const void *at = start; (at = elf_next_module(at, start + segment->p_memsz));)
            __ftrace_register(at);
    }
    return 0;
}

void elf_register_modules(void)
{
    dl_iterate_phdr(register_object, NULL);
}
