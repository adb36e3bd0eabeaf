#include "analysis/glob.h"

#include "base/memory.h"
#include "naming/glob.h"

bool glob_matches(const char *pattern, const char *text)
{
    return glob_fits(span_of(pattern), span_of(text));
}

bool glob_matches_path(const char *pattern, const char *path)
{
    return glob_fits_path(span_of(pattern), span_of(path));
}

char *glob_escape(const char *text)
{
    char *pattern = memory_new(2 * strlen(text) + 1, 1);
    for (char *to = pattern; *text; *to++ = *text++)
        if (strchr("*?[\\", *text))
            *to++ = '\\';
    return pattern;
}
