#include "late.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "imports.h"
#include "os.h"
#include "real.h"

#define X(name, kind) #name,
static const char *const names[] = {INTERPOSED(X)};

static bool is_late;
static void *stand_ins[INTERPOSED_COUNT];

/* The loader protects the whole pages of that segment once it has filled them. */
static bool is_protected(const struct dl_phdr_info *info, uintptr_t address, uintptr_t page)
{
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO && address >= (start & -page) &&
            address < ((start + segment->p_memsz) & -page))
            return true;
    }
    return false;
}

static void store(const struct dl_phdr_info *info, void **slot, void *function)
{
    uintptr_t page = getauxval(AT_PAGESZ), start = (uintptr_t)slot & -page;
    bool must_open = is_protected(info, (uintptr_t)slot, page);
    if (must_open && LINUX_CALL(mprotect, start, page, PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n(slot, function, __ATOMIC_RELEASE);
    if (must_open)
        LINUX_CALL(mprotect, start, page, PROT_READ);
}

/* Each returns what an import should lead to instead, or NULL. */
typedef void *rebinder(const struct object *object, const struct import *import);

static void *to_unregister(const struct object *object, const struct import *import)
{
    (void)object;
    return !*import->slot && object_is_same_name(import->name, "__ftrace_unregister")
               ? (void *)__ftrace_unregister
               : NULL;
}

static unsigned which_is(const struct import *import)
{
    unsigned which = 0;
    while (which < INTERPOSED_COUNT && !object_is_same_name(import->name, names[which]))
        which++;
    return which;
}

/* What some other library stands in for is left to that. */
static void *to_stand_in(const struct object *object, const struct import *import)
{
    unsigned which = which_is(import);
    if (which == INTERPOSED_COUNT)
        return NULL;
    void *target = *import->slot, *real = real_function(which, import->slot);
    struct object holder;
    if (target != real && import->kind == IMPORT_CALL && object_holding(target, &holder) &&
        holder.dynamic == object->dynamic)
        target = object_any_function(names[which]); /* it has yet to be bound */
    return real && target == real ? stand_ins[which] : NULL;
}

static void *to_real(const struct object *object, const struct import *import)
{
    (void)object;
    for (unsigned which = 0; which < INTERPOSED_COUNT; which++)
        if (*import->slot == stand_ins[which] && stand_ins[which])
            return real_function(which, import->slot);
    return NULL;
}

static int rebind_object(struct dl_phdr_info *info, size_t size, void *rebind)
{
    (void)size;
    /* One that another thread is still loading is listed, but cannot be found yet. */
    struct object object;
    if (!object_holding(info->dlpi_phdr, &object) || object.dynamic == _DYNAMIC)
        return 0;
    struct import import;
    for (struct import_walk walk = imports_of(&object); imports_next(&walk, &import);) {
        void *function = import.kind == IMPORT_DATA ? NULL : ((rebinder *)rebind)(&object, &import);
        if (function)
            store(info, import.slot, function);
    }
    return 0;
}

void late_init(void)
{
    /* With the program, we start before libc has set this. */
    struct object ours;
    if (!environ || !object_holding(&is_late, &ours))
        return;
    is_late = true;
    for (unsigned which = 0; which < INTERPOSED_COUNT; which++)
        stand_ins[which] = object_any_version(&ours, names[which]);
    dl_iterate_phdr(rebind_object, to_unregister);
}

void late_bind_stand_ins(bool are_wanted)
{
    if (is_late)
        dl_iterate_phdr(rebind_object, are_wanted ? to_stand_in : to_real);
}
