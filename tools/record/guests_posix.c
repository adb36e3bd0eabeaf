#include "record/guests.h"

#include <glob.h>
#include <string.h>

#include "base/memory.h"

static const struct {
    const char *vm;
    const char *files; /* from the runtime's folder */
    const char *needs;
} adapters[] = {
    {"python", "adapters/python.so", "as a project of its own"},
    {"ruby", "adapters/ruby-*/ftrace.so", "with Ruby's headers installed (ruby-dev)"},
    {"lua", "../lua/5.?/ftrace.so", "with Lua's headers installed (such as liblua5.4-dev)"},
};

static int folder_length(const struct record_options *options)
{
    return (int)(basename(options->runtime) - options->runtime);
}

static bool is_installed(const struct record_options *options, const char *files)
{
    char *pattern = memory_new(2 * (size_t)folder_length(options) + strlen(files) + 1, 1);
    char *end = pattern;
    for (int i = 0; i < folder_length(options); i++) {
        if (strchr("\\*?[", options->runtime[i]))
            *end++ = '\\';
        *end++ = options->runtime[i];
    }
    stpcpy(end, files);
    glob_t found = {0};
    bool is_found = glob(pattern, 0, NULL, &found) == 0;
    globfree(&found);
    free(pattern);
    return is_found;
}

bool guests_check(const struct record_options *options, struct error *error)
{
    for (size_t i = 0; options->guest && i < COUNT_OF(adapters); i++)
        if (strcmp(options->guest, adapters[i].vm) == 0 &&
            !is_installed(options, adapters[i].files))
            return fail(error, "this ftrace has no adapter for %s. Build it again %s.",
                        options->guest, adapters[i].needs);
    return true;
}

char *guests_loader(const struct record_options *options)
{
    if (!options->guest)
        return NULL;
    return memory_format("%.*sadapters/loader.so", folder_length(options), options->runtime);
}
