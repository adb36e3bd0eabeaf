#include "sample/code/modules.h"

#include <string.h>
#include <unistd.h>

#include "sample/code/module_file.h"

struct module {
    char *path, *source;
    struct module_file file;
    uint64_t last_use;
    bool may_serve_runtime, is_unreadable;
    struct gdb_place gdb_place;
    struct map spots; /* by offset */
    /* At most one of these, and only while the module is in `open`. */
    int descriptor;
    struct image *image;
};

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
    if (module->is_unreadable || module->image || module->descriptor >= 0)
        return;
    module->descriptor = module_file_open(&module->file, module->source);
    module->is_unreadable = module->descriptor < 0;
    if (!module->is_unreadable)
        make_room(modules, module);
}

static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A process that we attached to may have been given a copy of the runtime, or an earlier build. */
struct module *modules_add(struct modules *modules, const char *path, const char *source)
{
    if (!source)
        source = begins(path, "/memfd:libftrace.so") ? modules->runtime : path;
    struct module_file file;
    if (!module_file_examine(&file, source, modules->runtime))
        return NULL;
    const char *deleted = strstr(path, " (deleted)"), *ours = strstr(path, "libftrace.so");
    file.is_runtime |= ours && !strchr(ours, '/');
    struct module *module = (void *)(uintptr_t)map_get(&modules->by_identity, file.identity);
    if (!module) {
        module = memory_new(1, sizeof *module);
        *module = (struct module){
            .path = memory_text(path, deleted ? (size_t)(deleted - path) : strlen(path)),
            .source = memory_text(source, strlen(source)),
            .file = file,
            .may_serve_runtime = file.serves_runtime || file.is_runtime,
            .is_unreadable = !file.is_there,
            .descriptor = -1,
        };
        map_put(&modules->by_identity, file.identity, (uintptr_t)module);
        use(modules, module);
        if (module->descriptor >= 0)
            module->gdb_place = gdb_elf_find_descriptor(module->descriptor);
    }
    use(modules, module);
    return module;
}

const char *module_path(const struct module *module)
{
    return module->path;
}

struct gdb_place module_gdb_place(const struct module *module)
{
    return module->gdb_place;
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
        struct image_options options = {module->path,         module->file.is_runtime,
                                        module->file.is_vdso, &modules->texts,
                                        modules->writer,      modules->by_sites};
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
    free(module->source);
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
