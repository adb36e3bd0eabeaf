/* Chooses functions by globs on their names and files. */
#ifndef FTRACE_PLUGIN_FILTER_H
#define FTRACE_PLUGIN_FILTER_H

#include <stddef.h>

#include "function.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All zero selects everything. */
struct ftrace_filter {
    struct ftrace_rule *rules;
    size_t count;
};

/* Whether `key` is include, exclude, include-file or exclude-file. */
bool ftrace_filter_has_key(const char *key);

/* These two return NULL, or a message for the caller to free. */
char *ftrace_filter_add(struct ftrace_filter *filter, const char *key, const char *glob);
char *ftrace_filter_read(struct ftrace_filter *filter, const char *path);

/* True if no exclude rule matches, and either an include rule does or there is none. */
bool ftrace_filter_selects(const struct ftrace_filter *filter,
                           const struct ftrace_source_function *function);

#ifdef __cplusplus
}
#endif

#endif
