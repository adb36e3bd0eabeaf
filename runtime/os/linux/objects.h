/* Reads the symbols of loaded objects without the loader's help. dlsym() would wait for a
 * constructor that may be waiting for us, call malloc, and spoil what dlerror() has to say. */
#ifndef FTRACE_OBJECTS_H
#define FTRACE_OBJECTS_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct object {
    uintptr_t base;
    const ElfW(Dyn) * dynamic;
    uintptr_t end; /* with the rest, it tells an object from one that was unloaded there */
};

/* False if the address is in none. It takes no lock that an unwinder would not. */
bool object_holding(const void *address, struct object *object);
/* The default version of a function that the object itself defines, or NULL. */
void *object_function(const struct object *object, const char *name);
/* The same, from the first loaded object that has it, other than the runtime. */
void *object_any_function(const char *name);
/* Where the loader stores the address of a symbol for the object, or NULL. */
void *const *object_import(const struct object *object, const char *name);

#endif
