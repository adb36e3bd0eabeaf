#include "sample/code/code.h"

#include <string.h>

uint32_t code_add(struct writer *writer, const char *name, const char *module)
{
    struct trace_function function = {name, name, "", module, .kind = FUNCTION_SAMPLED};
    return writer_function(writer, &function);
}

uint32_t code_add_in_file(struct writer *writer, const char *before, const char *path,
                          const char *after)
{
    char *name = memory_format("%s%s%s", before, basename(path), after);
    uint32_t number = code_add(writer, name, path);
    free(name);
    return number;
}

uint32_t code_add_unnamed(struct writer *writer, const char *path)
{
    return path ? code_add_in_file(writer, "[unnamed code in ", path, "]")
                : code_add(writer, "[unnamed code]", "");
}
