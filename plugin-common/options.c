#include "options.h"

#include <libiberty.h>
#include <string.h>

#include "text.h"

/* An option with two values, of which `usual` is the default. */
static char *choose(bool *flag, const char *key, const char *value, const char *usual,
                    const char *other)
{
    if (!value || (strcmp(value, usual) != 0 && strcmp(value, other) != 0))
        return ftrace_format("option '%s' cannot be '%s': write %s=%s or %s=%s", key,
                             value ? value : "", key, other, key, usual);
    *flag = strcmp(value, other) == 0;
    return NULL;
}

static char *choose_tail_calls(struct ftrace_options *options, const char *value)
{
    static const char *const names[] = {"auto", "nest", "keep"}, with_glob[] = "keep:";
    if (strncmp(value, with_glob, strlen(with_glob)) == 0 && value[strlen(with_glob)])
        return ftrace_filter_add(&options->kept, "include", value + strlen(with_glob));
    for (unsigned i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(value, names[i]) == 0) {
            options->tail_calls = i;
            return NULL;
        }
    }
    return ftrace_format("option 'tail-calls' cannot be '%s': write tail-calls=keep, "
                         "tail-calls=keep:GLOB, tail-calls=nest or tail-calls=auto",
                         value);
}

bool ftrace_options_keep_tail_calls(const struct ftrace_options *options,
                                    const struct ftrace_source_function *function)
{
    return options->tail_calls == FTRACE_TAIL_CALLS_KEEP ||
           (options->kept.count && ftrace_filter_selects(&options->kept, function));
}

bool ftrace_options_want_values(const struct ftrace_options *options,
                                const struct ftrace_source_function *function)
{
    return options->args.count && ftrace_filter_selects(&options->args, function);
}

char *ftrace_options_apply(struct ftrace_options *options, const char *key, const char *value)
{
    if (ftrace_filter_has_key(key))
        return ftrace_filter_add(&options->filter, key, value);
    if (strcmp(key, "filter") == 0) {
        if (!value || !*value)
            return xstrdup("option 'filter' needs a file: write filter=FILE");
        return ftrace_filter_read(&options->filter, value);
    }
    if (strcmp(key, "system-headers") == 0) {
        options->system_headers = true;
        return value ? xstrdup("option 'system-headers' takes no value: remove the '='") : NULL;
    }
    if (strcmp(key, "args") == 0) {
        if (value && !*value)
            return xstrdup("option 'args' has an empty glob: write args=GLOB, or remove the '='");
        return ftrace_filter_add(&options->args, "include", value ? value : "*");
    }
    if (strcmp(key, "inlined") == 0)
        return choose(&options->skip_inlined, key, value, "trace", "skip");
    if (strcmp(key, "tail-calls") == 0)
        return choose_tail_calls(options, value ? value : "");
    if (strcmp(key, "sites") == 0)
        return choose(&options->branch_sites, key, value, "patched", "branch");
    return ftrace_format("unknown option '%s': the options are include=GLOB, exclude=GLOB, "
                         "include-file=GLOB, exclude-file=GLOB, filter=FILE, system-headers, "
                         "args[=GLOB], inlined=skip, tail-calls=keep[:GLOB] and sites=branch",
                         key);
}
