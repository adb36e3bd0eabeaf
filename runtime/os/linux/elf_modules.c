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

static void register_notes(const char *at, const char *end, size_t alignment)
{
    while (at + sizeof(ElfW(Nhdr)) <= end) {
        const ElfW(Nhdr) *note = (const void *)at;
        const char *name = at + sizeof *note;
        const char *payload = at + ((sizeof *note + note->n_namesz + alignment - 1) & -alignment);
        at = payload + ((note->n_descsz + alignment - 1) & -alignment);
        if (at <= end && note->n_type == FTRACE_NOTE_TYPE &&
            note->n_namesz == sizeof FTRACE_NOTE_NAME &&
            memcmp(name, FTRACE_NOTE_NAME, sizeof FTRACE_NOTE_NAME) == 0)
            __ftrace_register((const void *)payload);
    }
}

static int register_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE && segment_holding(object, start))
            register_notes(start, start + segment->p_memsz, segment->p_align == 8 ? 8 : 4);
    }
    return 0;
}

void elf_register_modules(void)
{
    dl_iterate_phdr(register_object, NULL);
}
