#include "objects.h"

#include <dlfcn.h>
#include <stddef.h>

bool object_is_same_name(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    return *a == *b;
}

static struct object describe(const struct dl_phdr_info *info, const void *address, bool *holds)
{
    struct object object = {.base = info->dlpi_addr};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            object.dynamic = (const void *)start;
        if (segment->p_type == PT_LOAD) {
            object.end = start + segment->p_memsz;
            *holds |= (uintptr_t)address - start < segment->p_memsz;
        }
    }
    return object;
}

struct search {
    const void *wanted;
    void *result;
};

static int check_holding(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct search *search = context;
    bool holds = false;
    *(struct object *)search->result = describe(info, search->wanted, &holds);
    return holds;
}

bool object_holding(const void *address, struct object *object)
{
#if __GLIBC_PREREQ(2, 35)
    /* The static runtime may be linked with an older libc than it was built for. */
#pragma weak _dl_find_object
    if (_dl_find_object) {
        struct dl_find_object found;
        if (_dl_find_object((void *)address, &found) != 0)
            return false;
        *object = (struct object){found.dlfo_link_map->l_addr, found.dlfo_link_map->l_ld,
                                  (uintptr_t)found.dlfo_map_end};
        return true;
    }
#endif
    return dl_iterate_phdr(check_holding, &(struct search){address, object}) != 0;
}

uintptr_t object_value(const struct object *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = object->dynamic; entry && entry->d_tag; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has relocated these, unless the dynamic section is read-only. */
const void *object_table(const struct object *object, ElfW(Sxword) tag)
{
    uintptr_t address = object_value(object, tag);
    return (const void *)(address && address < object->base ? address + object->base : address);
}

/* The symbols that may have the name: one chain of a GNU hash table, or else all. */
static void find_candidates(const struct object *object, const char *name, size_t *first,
                            size_t *end)
{
    enum { BUCKETS, FIRST_HASHED, BLOOM_WORDS, HEADER_WORDS = 4 };
    const uint32_t *gnu = object_table(object, DT_GNU_HASH), *old = object_table(object, DT_HASH);
    *first = 0;
    *end = old ? old[1] : 0;
    if (!gnu || !gnu[BUCKETS])
        return;
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    const uint32_t *buckets = gnu + HEADER_WORDS + gnu[BLOOM_WORDS] * (sizeof(ElfW(Addr)) / 4);
    *first = *end = buckets[hash % gnu[BUCKETS]];
    for (bool is_last = !*first; !is_last; ++*end)
        is_last = buckets[gnu[BUCKETS] + *end - gnu[FIRST_HASHED]] & 1;
}

/* `is_plain` asks for the default version, and for no ifunc. */
static void *find_function(const struct object *object, const char *name, bool is_plain)
{
    enum { VERSION_IS_HIDDEN = 0x8000 };
    const ElfW(Sym) *symbols = object_table(object, DT_SYMTAB);
    const ElfW(Half) *versions = object_table(object, DT_VERSYM);
    const char *names = object_table(object, DT_STRTAB);
    size_t at, end;
    for (find_candidates(object, name, &at, &end); symbols && names && at < end; at++) {
        unsigned type = ELF64_ST_TYPE(symbols[at].st_info);
        bool fits = is_plain ? type == STT_FUNC && !(versions && versions[at] & VERSION_IS_HIDDEN)
                             : type == STT_FUNC || type == STT_GNU_IFUNC;
        if (fits && symbols[at].st_shndx != SHN_UNDEF &&
            object_is_same_name(names + symbols[at].st_name, name))
            return (void *)(object->base + symbols[at].st_value);
    }
    return NULL;
}

void *object_function(const struct object *object, const char *name)
{
    return find_function(object, name, true);
}

void *object_any_version(const struct object *object, const char *name)
{
    return find_function(object, name, false);
}

static int check_function(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    bool is_ours = false;
    struct object object = describe(info, check_function, &is_ours);
    search->result = is_ours ? NULL : object_function(&object, search->wanted);
    return search->result != NULL;
}

void *object_any_function(const char *name)
{
    struct search search = {name, NULL};
    dl_iterate_phdr(check_function, &search);
    return search.result;
}
