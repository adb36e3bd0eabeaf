#include "paths.h"

#include <libiberty.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Newest first. */
static struct prefix_map {
    char *old_prefix, *new_prefix;
    struct prefix_map *next;
} * prefix_maps;

void ftrace_path_add_map(const char *old_prefix, const char *new_prefix)
{
    if (!*old_prefix)
        return;
    char *absolute = ftrace_path_absolute(old_prefix);
    if (old_prefix[strlen(old_prefix) - 1] == '/' && strcmp(absolute, "/") != 0)
        absolute = reconcat(absolute, absolute, "/", NULL);
    struct prefix_map *map = xmalloc(sizeof *map);
    *map = (struct prefix_map){absolute, xstrdup(new_prefix), prefix_maps};
    prefix_maps = map;
}

char *ftrace_path_mapped(const char *absolute)
{
    for (const struct prefix_map *map = prefix_maps; map; map = map->next) {
        size_t length = strlen(map->old_prefix);
        if (strncmp(absolute, map->old_prefix, length) == 0)
            return concat(map->new_prefix, absolute + length, NULL);
    }
    return xstrdup(absolute);
}

/* In place, by the text alone. `path` starts with a slash. */
static void normalise(char *path)
{
    char *out = path;
    for (const char *in = path; *(in += strspn(in, "/"));) {
        size_t length = strcspn(in, "/");
        if (length == 2 && in[0] == '.' && in[1] == '.') {
            char *slash = memrchr(path, '/', out - path);
            out = slash ? slash : path;
        } else if (length != 1 || in[0] != '.') {
            *out++ = '/';
            memmove(out, in, length);
            out += length;
        }
        in += length;
    }
    if (out == path)
        out++;
    *out = '\0';
}

static bool leads_elsewhere(const char *normalised, const char *original)
{
    struct stat meant, found;
    return stat(original, &meant) == 0 &&
           (stat(normalised, &found) != 0 || found.st_dev != meant.st_dev ||
            found.st_ino != meant.st_ino);
}

char *ftrace_path_absolute(const char *path)
{
    const char *folder = path[0] == '/' ? NULL : getpwd();
    char *absolute = concat(folder ? folder : "", "/", path, NULL);
    normalise(absolute);
    /* ".." after a symbolic link is the parent of the link's target. */
    if (strstr(path, "..") && leads_elsewhere(absolute, path)) {
        free(absolute);
        return lrealpath(path);
    }
    return absolute;
}
