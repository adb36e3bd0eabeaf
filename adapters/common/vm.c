#include "common/vm.h"

#include <link.h>
#include <string.h>

#include "hook_abi.h"

static int holds_traced_code(struct dl_phdr_info *object, size_t size, void *address)
{
    (void)size;
    bool holds = false, is_traced = false;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD)
            holds |= (uintptr_t)address - start < segment->p_memsz;
        else if (segment->p_type == PT_NOTE)
            is_traced |= memmem((const void *)start, segment->p_memsz, FTRACE_NOTE_NAME,
                                sizeof FTRACE_NOTE_NAME) != NULL;
    }
    return holds && is_traced;
}

bool vm_is_traced(const void *address)
{
    return dl_iterate_phdr(holds_traced_code, (void *)address) != 0;
}
