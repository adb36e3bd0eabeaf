#include "sample/code/modules.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define VDSO "[vdso]"

struct module {
    char *path;
    uint64_t identity, last_use;
    bool is_runtime, is_vdso, may_serve_runtime, is_unreadable;
    struct map spots; /* by offset */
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

/* The kernel gives us the same one. */
static int open_vdso(void)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    int copy = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (copy >= 0 &&
        write(copy, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize) < 0) {
        close(copy);
        return -1;
    }
    return copy;
}

static void use(struct modules *modules, struct module *module)
{
    module->last_use = ++modules->uses;
    if (module->is_unreadable || module->image || module->descriptor >= 0)
        return;
    struct stat status;
    module->descriptor =
        module->is_vdso ? open_vdso() : open(module->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    module->is_unreadable =
        module->descriptor < 0 || fstat(module->descriptor, &status) != 0 ||
        (!module->is_vdso && identity_of(module->path, &status) != module->identity);
    if (module->is_unreadable)
        shut(module);
    else
        make_room(modules, module);
}

struct module *modules_add(struct modules *modules, const char *path)
{
    bool is_vdso = strcmp(path, VDSO) == 0;
    if (!is_vdso && (path[0] != '/' || path[1] == '/'))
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
            .is_vdso = is_vdso,
            .may_serve_runtime = is_vdso || strncmp(basename(path), "libc.so", 7) == 0 ||
                                 strncmp(basename(path), "ld-", 3) == 0,
            .is_unreadable = !is_file && !is_vdso,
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

bool module_may_serve_runtime(const struct module *module)
{
    return module->may_serve_runtime;
}

const struct spot *modules_find(struct modules *modules, struct module *module, uint64_t offset)
{
    struct spot *spot = (void *)(uintptr_t)map_get(&module->spots, offset);
    if (spot)
        return spot;
    use(modules, module);
    if (module->descriptor >= 0) {
        struct image_options options = {module->path, module->is_runtime, module->is_vdso,
                                        &modules->texts, modules->writer};
        module->image = image_open(module->descriptor, &options);
        module->descriptor = -1;
        module->is_unreadable = !module->image;
    }
    spot = module->image ? image_find(module->image, offset) : NULL;
    if (spot) {
        map_put(&module->spots, offset, (uintptr_t)spot);
        module->may_serve_runtime |= spot->is_runtime;
    }
    return spot;
}

static void free_module(struct module *module)
{
    shut(module);
    for (size_t i = 0; i < module->spots.capacity; i++) {
        struct spot *spot = (void *)(uintptr_t)module->spots.entries[i].value;
        if (spot)
            free(spot->rule);
        free(spot);
    }
    map_free(&module->spots);
    free(module->path);
    free(module);
}

void modules_free(struct modules *modules)
{
    for (size_t i = 0; i < modules->by_identity.capacity; i++) {
        struct module *module = (void *)(uintptr_t)modules->by_identity.entries[i].value;
        if (module)
            free_module(module);
    }
    map_free(&modules->by_identity);
    function_table_free(&modules->texts);
}
