/* The files that sampled processes run code from. Each is opened as soon as it is seen, since a
 * build may soon delete or replace it, and read only once a sample falls in it. */
#ifndef FTRACE_SAMPLE_MODULES_H
#define FTRACE_SAMPLE_MODULES_H

#include "sample/image.h"

enum { MODULES_OPEN = 128 };

/* Set the first group, and zero the rest. */
struct modules {
    const char *runtime; /* the path of the library whose samples count for nothing */
    bool hooks_use_vdso; /* and so do those in the kernel's clock code */

    struct map by_identity;
    struct module *open[MODULES_OPEN];
    uint64_t uses;
};

/* `path` is as the kernel gives it. NULL for memory that belongs to no file. */
struct module *modules_add(struct modules *modules, const char *path);
const char *module_path(const struct module *module);
/* As image_find(). */
uint32_t modules_find(struct modules *modules, struct module *module, uint64_t offset,
                      struct writer *writer);
void modules_free(struct modules *modules);

#endif
