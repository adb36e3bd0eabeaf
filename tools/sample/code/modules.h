/* The files that sampled processes run code from. Each is opened as soon as it is seen, since a
 * build may soon delete or replace it, and read only once a sample falls in it. */
#ifndef FTRACE_SAMPLE_MODULES_H
#define FTRACE_SAMPLE_MODULES_H

#include "sample/code/image.h"
#include "sample/jit/gdb_elf.h"

enum { MODULES_OPEN = 128 };

/* Set the first group, and zero the rest. */
struct modules {
    const char *runtime; /* the path of libftrace.so */
    struct writer *writer;
    bool by_sites; /* as in struct image_options */

    struct map by_identity;
    struct module *open[MODULES_OPEN];
    uint64_t uses;
    struct function_table texts; /* the names of source files */
};

/* `path` is as the kernel gives it, and `source`, unless NULL, is how we reach that file. NULL for
 * memory that belongs to no file. */
struct module *modules_add(struct modules *modules, const char *path, const char *source);
const char *module_path(const struct module *module);
struct gdb_place module_gdb_place(const struct module *module);
/* Whether the runtime calls its code: it is the system's, or the runtime is linked into it. */
bool module_may_serve_runtime(const struct module *module);
/* As image_find(). The spot lasts as long as `modules`. */
const struct spot *modules_find(struct modules *modules, struct module *module, uint64_t offset);
void modules_free(struct modules *modules);

#endif
