/* Walks the places where the loader stores the addresses of symbols for a loaded object. */
#ifndef FTRACE_IMPORTS_H
#define FTRACE_IMPORTS_H

#include <stddef.h>

#include "objects.h"

enum import_kind {
    IMPORT_CALL,    /* only the PLT reads it. Until it is bound, it leads back into the object */
    IMPORT_ADDRESS, /* in the GOT: code may call through it, or take the address */
    IMPORT_DATA,    /* a pointer in the object's own data, which may have changed since */
};

struct import {
    const char *name; /* without its version. One name may have several imports */
    const ElfW(Sym) * symbol;
    void **slot;
    enum import_kind kind;
};

struct import_walk {
    uintptr_t base;
    const ElfW(Sym) * symbols;
    const char *names;
    struct relocations {
        const ElfW(Rela) * next, *end;
    } tables[2];
};

struct import_walk imports_of(const struct object *object);
/* False after the last. */
bool imports_next(struct import_walk *walk, struct import *import);

/* Where the loader stores the address of that symbol, or NULL. */
void *const *imports_find(const struct object *object, const char *name);

#endif
