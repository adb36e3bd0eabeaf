#include "libcalls/libraries.h"

#include <sys/auxv.h>

#include "elf_modules.h"
#include "os.h"

struct search {
    const struct import *import;
    bool has_definition, is_traced;
    const char *path;
};

static bool holds(const ElfW(Phdr) * segment, uintptr_t base, const void *address)
{
    return segment->p_type == PT_LOAD &&
           (uintptr_t)address - base - segment->p_vaddr < segment->p_memsz;
}

/* The one that the slot leads to, if that defines the name. Or else the first that does, since the
 * slot may be unbound, or lead to a PLT, a stand-in or the vDSO. */
static int consider(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct object object = {.base = info->dlpi_addr};
    bool is_bound_here = false, is_passed_over = false;
    for (const ElfW(Phdr) *each = info->dlpi_phdr; each < info->dlpi_phdr + info->dlpi_phnum;
         each++) {
        if (each->p_type == PT_DYNAMIC)
            object.dynamic = (const void *)(object.base + each->p_vaddr);
        is_bound_here |= holds(each, object.base, *search->import->slot);
        is_passed_over |= holds(each, object.base, (const void *)consider) ||
                          holds(each, object.base, (const void *)getauxval(AT_SYSINFO_EHDR));
    }
    if (is_passed_over || (search->has_definition && !is_bound_here) ||
        !object_any_version(&object, search->import->name))
        return 0;
    search->has_definition = true;
    search->is_traced = elf_has_module(info);
    search->path = *info->dlpi_name ? info->dlpi_name : os_program_path();
    return is_bound_here;
}

const char *libraries_find(const struct import *import)
{
    unsigned type = ELF64_ST_TYPE(import->symbol->st_info);
    if (!*import->slot || import->symbol->st_shndx != SHN_UNDEF ||
        (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE))
        return NULL;
    struct search search = {.import = import};
    dl_iterate_phdr(consider, &search);
    return search.is_traced ? NULL : search.path;
}
