#include "sample/image.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "sample/contents.h"
#include "symbol/name.h"

struct image {
    const char *path;
    Dwfl *session;
    Dwfl_Module *module;
    struct contents contents;
};

struct image *image_open(const char *path, int descriptor)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct image *image = memory_new(1, sizeof *image);
    image->path = path;
    image->session = dwfl_begin(&callbacks);
    image->module = dwfl_report_elf(image->session, path, path, descriptor, 0, true);
    dwfl_report_end(image->session, NULL, NULL);
    if (!image->module)
        close(descriptor);
    if (!image->module || !contents_read(&image->contents, image->module)) {
        image_close(image);
        return NULL;
    }
    return image;
}

void image_close(struct image *image)
{
    dwfl_end(image->session);
    contents_free(&image->contents);
    free(image);
}

/* Without a version, or the suffix of a part or copy that the compiler made. */
static char *source_name(const char *symbol, bool with_signature)
{
    static const char *const suffixes[] = {"@",          ".cold",     ".part.", ".isra.",
                                           ".constprop", ".lto_priv", ".llvm."};
    char *name = memory_text(symbol, strlen(symbol));
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *suffix = strstr(name + 1, suffixes[i]);
        if (suffix)
            *suffix = 0;
    }
    char *demangled = symbol_name(name, with_signature);
    free(name);
    return demangled;
}

static uint32_t identify(struct image *image, const struct symbol *symbol, struct writer *writer)
{
    if (contents_has_site(&image->contents, symbol))
        return CODE_TRACED;
    if (!symbol->name) {
        char offset[24];
        snprintf(offset, sizeof offset, "+%#" PRIx64, symbol->start);
        return code_add_in_file(writer, "", image->path, offset);
    }
    /* A traced function's cold part has no sites, and branch sites are in no table. */
    char *name = source_name(symbol->name, true), *short_name = source_name(symbol->name, false);
    uint32_t code = CODE_TRACED;
    if (!contents_traces_name(&image->contents, name)) {
        int line = 0;
        Dwfl_Line *row = dwfl_module_getsrc(image->module, symbol->start + image->contents.bias);
        const char *file = row ? dwfl_lineinfo(row, NULL, &line, NULL, NULL, NULL) : NULL;
        const char *folder = file && *file != '/' && *file != '.' ? dwfl_line_comp_dir(row) : NULL;
        char *path =
            memory_format("%s%s%s", folder ? folder : "", folder ? "/" : "", file ? file : "");
        struct trace_function function = {name,        short_name,     path,
                                          image->path, (uint32_t)line, .kind = FUNCTION_SAMPLED};
        code = writer_function(writer, &function);
        free(path);
    }
    free(name);
    free(short_name);
    return code;
}

uint32_t image_find(struct image *image, uint64_t offset, struct writer *writer)
{
    const struct contents *contents = &image->contents;
    uint64_t address;
    if (!contents_address(contents, offset, &address))
        return CODE_UNKNOWN;
    if (address >= contents->runtime.start && address < contents->runtime.end)
        return CODE_TRACED;
    if (address >= contents->stubs.start && address < contents->stubs.end)
        return code_add_in_file(writer, "[PLT of ", image->path, "]");
    struct symbol *symbol = contents_symbol(contents, address);
    if (!symbol)
        return code_add_unnamed(writer, image->path);
    if (symbol->code == CODE_UNKNOWN)
        symbol->code = identify(image, symbol, writer);
    return symbol->code;
}
