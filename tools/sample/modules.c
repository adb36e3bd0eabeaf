#include "sample/modules.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define VDSO "[vdso]"

struct module {
    char *path;
    uint64_t identity, last_use;
    bool is_runtime, is_unreadable;
    /* At most one of these, and only while the module is in `open`. */
    int descriptor;
    struct image *image;
};

/* Changes when the file is replaced or rewritten. */
static uint64_t identity_of(const char *path, const struct stat *status)
{
    uint64_t facts[] = {status->st_dev, status->st_ino, (uint64_t)status->st_size,
                        (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
    return XXH3_64bits_withSeed(path, strlen(path), XXH3_64bits(facts, sizeof facts));
}

static void shut(struct module *module)
{
    if (module->image)
        image_close(module->image);
    if (module->descriptor >= 0)
        close(module->descriptor);
    module->image = NULL;
    module->descriptor = -1;
}

static void make_room(struct modules *modules, struct module *module)
{
    struct module **oldest = modules->open;
    for (size_t i = 1; i < MODULES_OPEN && *oldest; i++)
        if (!modules->open[i] || modules->open[i]->last_use < (*oldest)->last_use)
            oldest = &modules->open[i];
    if (*oldest)
        shut(*oldest);
    *oldest = module;
}

static void use(struct modules *modules, struct module *module)
{
    module->last_use = ++modules->uses;
    if (module->is_runtime || module->is_unreadable || module->image || module->descriptor >= 0)
        return;
    struct stat status;
    module->descriptor = open(module->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    module->is_unreadable = module->descriptor < 0 || fstat(module->descriptor, &status) != 0 ||
                            identity_of(module->path, &status) != module->identity;
    if (module->is_unreadable)
        shut(module);
    else
        make_room(modules, module);
}

struct module *modules_add(struct modules *modules, const char *path)
{
    if (strcmp(path, VDSO) != 0 && (path[0] != '/' || path[1] == '/'))
        return NULL;
    struct stat status = {0}, runtime;
    bool is_file = path[0] == '/' && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    uint64_t identity = identity_of(path, &status);
    struct module *module = (void *)(uintptr_t)map_get(&modules->by_identity, identity);
    if (!module) {
        module = memory_new(1, sizeof *module);
        *module = (struct module){
            .path = memory_text(path, strlen(path)),
            .identity = identity,
            .is_runtime = stat(modules->runtime, &runtime) == 0 &&
                          runtime.st_dev == status.st_dev && runtime.st_ino == status.st_ino,
            .is_unreadable = !is_file,
            .descriptor = -1,
        };
        map_put(&modules->by_identity, identity, (uintptr_t)module);
    }
    use(modules, module);
    return module;
}

const char *module_path(const struct module *module)
{
    return module->path;
}

uint32_t modules_find(struct modules *modules, struct module *module, uint64_t offset,
                      struct writer *writer)
{
    if (module->is_runtime)
        return CODE_TRACED;
    if (strcmp(module->path, VDSO) == 0)
        return modules->hooks_use_vdso ? CODE_TRACED : code_add(writer, VDSO, VDSO);
    use(modules, module);
    if (module->descriptor >= 0) {
        module->image = image_open(module->path, module->descriptor);
        module->descriptor = -1;
        module->is_unreadable = !module->image;
    }
    return module->image ? image_find(module->image, offset, writer) : CODE_UNKNOWN;
}

void modules_free(struct modules *modules)
{
    for (size_t i = 0; i < modules->by_identity.capacity; i++) {
        struct module *module = (void *)(uintptr_t)modules->by_identity.entries[i].value;
        if (module) {
            shut(module);
            free(module->path);
            free(module);
        }
    }
    map_free(&modules->by_identity);
}
