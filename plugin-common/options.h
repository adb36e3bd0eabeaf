/* The plugin's options, -fplugin-arg-ftrace-KEY[=VALUE], which mean the same in every compiler. */
#ifndef FTRACE_PLUGIN_OPTIONS_H
#define FTRACE_PLUGIN_OPTIONS_H

#include "filter.h"

#ifdef __cplusplus
extern "C" {
#endif

enum ftrace_tail_calls { FTRACE_TAIL_CALLS_AUTO, FTRACE_TAIL_CALLS_NEST, FTRACE_TAIL_CALLS_KEEP };

/* All zero is the default. */
struct ftrace_options {
    struct ftrace_filter filter;
    enum ftrace_tail_calls tail_calls;
    struct ftrace_filter kept; /* tail-calls=keep:GLOB */
    struct ftrace_filter args; /* args[=GLOB] */
    bool system_headers;       /* system-headers */
    bool skip_inlined;         /* inlined=skip */
    bool branch_sites;         /* sites=branch */
};

/* Applies one option; `value` is NULL when there was no '='. Returns NULL, or a message for the
 * caller to free that names the cause and the fix. */
char *ftrace_options_apply(struct ftrace_options *options, const char *key, const char *value);

/* Whether an option asks to keep this function's tail calls. */
bool ftrace_options_keep_tail_calls(const struct ftrace_options *options,
                                    const struct ftrace_source_function *function);

/* Whether an option asks for value sites in this function. */
bool ftrace_options_want_values(const struct ftrace_options *options,
                                const struct ftrace_source_function *function);

#ifdef __cplusplus
}
#endif

#endif
