/* The plugin's options, -fplugin-arg-ftrace-KEY[=VALUE], which mean the same in every compiler. */
#ifndef FTRACE_PLUGIN_OPTIONS_H
#define FTRACE_PLUGIN_OPTIONS_H

#include "filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All zero is the default. */
struct ftrace_options {
    struct ftrace_filter filter;
    bool system_headers;  /* system-headers */
    bool skip_inlined;    /* inlined=skip */
    bool keep_tail_calls; /* tail-calls=keep */
    bool branch_sites;    /* sites=branch */
};

/* Applies one option; `value` is NULL when there was no '='. Returns NULL, or a message for the
 * caller to free that names the cause and the fix. */
char *ftrace_options_apply(struct ftrace_options *options, const char *key, const char *value);

#ifdef __cplusplus
}
#endif

#endif
