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
/* Any version of it, which may be an ifunc; or NULL. */
void *object_any_version(const struct object *object, const char *name);
/* As object_function(), from the first loaded object that has it, other than the runtime. */
void *object_any_function(const char *name);

/* An entry of the dynamic section, as a number or as an address. Zero if there is none. */
uintptr_t object_value(const struct object *object, ElfW(Sxword) tag);
const void *object_table(const struct object *object, ElfW(Sxword) tag);
/* The program may have a strcmp() of its own, and count its calls. */
bool object_is_same_name(const char *a, const char *b);

#endif
