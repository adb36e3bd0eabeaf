/* Source paths as descriptors hold them. */
#ifndef FTRACE_PLUGIN_PATHS_H
#define FTRACE_PLUGIN_PATHS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Notes a -ffile-prefix-map or -fdebug-prefix-map for the rest of the process. Of those that match
 * a path, the last one added wins. */
void ftrace_path_add_map(const char *old_prefix, const char *new_prefix);

/* The caller frees what these return. */
char *ftrace_path_absolute(const char *path); /* without ".", ".." or doubled slashes */
char *ftrace_path_mapped(const char *absolute);

#ifdef __cplusplus
}
#endif

#endif
