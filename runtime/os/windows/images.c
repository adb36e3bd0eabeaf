/* Finds modules through the headers of the images that the loader has mapped. */
#include <string.h>

#include "internal.h"
#include "module.h"

#include <psapi.h>

const IMAGE_NT_HEADERS *image_headers(HMODULE image)
{
    return (const void *)((const char *)image + ((const IMAGE_DOS_HEADER *)image)->e_lfanew);
}

/* Each path is kept once, so that loading a DLL in a loop uses up no memory. */
static const char *lasting_copy(const char *path)
{
    static struct kept {
        struct kept *next;
        char path[];
    } *volatile paths;
    for (struct kept *kept = paths; kept; kept = kept->next)
        if (strcmp(kept->path, path) == 0)
            return kept->path;
    size_t size = strlen(path) + 1;
    struct kept *kept = os_allocate(sizeof *kept + size);
    if (!kept)
        return "";
    memcpy(kept->path, path, size);
    do
        kept->next = paths;
    while (!__sync_bool_compare_and_swap(&paths, kept->next, kept));
    return kept->path;
}

const char *image_path(HMODULE image)
{
    wchar_t wide[PATH_LIMIT];
    char path[PATH_LIMIT];
    DWORD length = GetModuleFileNameW(image, wide, PATH_LIMIT);
    if (!length || length == PATH_LIMIT || !to_utf8(wide, path, sizeof path))
        return "";
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    return lasting_copy(path);
}

/* Holds each image in memory for its visit. The program comes first. */
static void each_image(void (*visit)(HMODULE image))
{
    DWORD size = 0, filled = 0;
    EnumProcessModules(GetCurrentProcess(), NULL, 0, &size);
    HMODULE *images = os_allocate(size);
    if (!images)
        return;
    EnumProcessModules(GetCurrentProcess(), images, size, &filled);
    for (size_t i = 0; i < min(size, filled) / sizeof(HMODULE); i++) {
        HMODULE held;
        if (GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (void *)images[i], &held)) {
            visit(held);
            FreeLibrary(held);
        }
    }
    os_free(images, size);
}

bool os_find_module(const struct ftrace_module *module, struct module_place *place)
{
    HMODULE image;
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                            (const void *)module, &image))
        return false;
    *place = (struct module_place){.path = image_path(image)};
    const IMAGE_NT_HEADERS *headers = image_headers(image);
    const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers);
    for (size_t i = 0; i < headers->FileHeader.NumberOfSections; i++, section++) {
        uintptr_t start = (uintptr_t)image + section->VirtualAddress;
        DWORD code = IMAGE_SCN_MEM_EXECUTE | IMAGE_SCN_MEM_READ;
        if ((section->Characteristics & code) == code && place->code_count < MODULE_CODE_RANGES)
            place->code[place->code_count++] =
                (struct code_range){.start = start, .end = start + section->Misc.VirtualSize};
    }
    /* It may have brought uninstrumented DLLs with it. */
    each_image(jumps_interpose);
    return true;
}

/* A DLL that has not started may yet fail to load, and would then leave without a word. */
static void register_image(HMODULE image)
{
    const IMAGE_NT_HEADERS *headers = image_headers(image);
    const IMAGE_SECTION_HEADER *sections = IMAGE_FIRST_SECTION(headers);
    for (size_t i = 0; i < headers->FileHeader.NumberOfSections; i++) {
        if (memcmp(sections[i].Name, FTRACE_COFF_SECTION, sizeof FTRACE_COFF_SECTION) != 0)
            continue;
        const struct ftrace_module *module = (void *)((char *)image + sections[i].VirtualAddress);
        if (image == GetModuleHandleW(NULL) ||
            ((const struct ftrace_coff_state *)follow(&module->state))->has_started)
            __ftrace_register(module);
    }
}

void images_register(void)
{
    each_image(register_image);
}
