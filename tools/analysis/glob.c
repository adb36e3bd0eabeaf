#include "analysis/glob.h"

#include <string.h>

#include "analysis/wildcard.h"
#include "base/memory.h"

bool glob_matches(const char *pattern, const char *text)
{
    return strcmp(pattern, text) == 0 || wildcard_matches(pattern, text);
}

bool glob_matches_path(const char *pattern, const char *path)
{
    while (!glob_matches(pattern, path)) {
        path = strpbrk(path, "/\\");
        if (!path)
            return false;
        path++;
    }
    return true;
}

char *glob_escape(const char *text)
{
    char *pattern = memory_new(2 * strlen(text) + 1, 1);
    for (char *to = pattern; *text; *to++ = *text++)
        if (strchr("*?[\\", *text))
            *to++ = '\\';
    return pattern;
}
