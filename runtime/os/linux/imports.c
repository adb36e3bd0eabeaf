#include "imports.h"

#include "linux_inline.h"

static struct relocations table(const struct object *object, ElfW(Sxword) start, ElfW(Sxword) size,
                                size_t skipped)
{
    const ElfW(Rela) *entries = object_table(object, start);
    if (!entries)
        return (struct relocations){0};
    return (struct relocations){entries + skipped,
                                entries + object_value(object, size) / sizeof *entries};
}

struct import_walk imports_of(const struct object *object)
{
    struct import_walk walk = {.base = object->base,
                               .symbols = object_table(object, DT_SYMTAB),
                               .names = object_table(object, DT_STRTAB)};
    if (walk.symbols && walk.names) {
        /* The many that name no symbol come first. */
        walk.tables[0] = table(object, DT_RELA, DT_RELASZ, object_value(object, DT_RELACOUNT));
        walk.tables[1] = table(object, DT_JMPREL, DT_PLTRELSZ, 0);
    }
    return walk;
}

bool imports_next(struct import_walk *walk, struct import *import)
{
    for (struct relocations *left = walk->tables; left < walk->tables + 2; left++) {
        while (left->next < left->end) {
            const ElfW(Rela) *entry = left->next++;
            unsigned type = ELF64_R_TYPE(entry->r_info);
            if (!ELF64_R_SYM(entry->r_info) || entry->r_addend ||
                (type != LINUX_RELOCATE_CALL && type != LINUX_RELOCATE_ADDRESS &&
                 type != LINUX_RELOCATE_DATA))
                continue;
            const ElfW(Sym) *symbol = &walk->symbols[ELF64_R_SYM(entry->r_info)];
            *import = (struct import){
                .name = walk->names + symbol->st_name,
                .symbol = symbol,
                .slot = (void **)(walk->base + entry->r_offset),
                .kind = type == LINUX_RELOCATE_CALL      ? IMPORT_CALL
                        : type == LINUX_RELOCATE_ADDRESS ? IMPORT_ADDRESS
                                                         : IMPORT_DATA,
            };
            return true;
        }
    }
    return false;
}

void *const *imports_find(const struct object *object, const char *name)
{
    struct import import;
    for (struct import_walk walk = imports_of(object); imports_next(&walk, &import);)
        if (object_is_same_name(import.name, name))
            return import.slot;
    return NULL;
}
