/* Windows has no fnmatch(), and its own matcher ignores case and knows no sets. */
#include <stdio.h>
#include <string.h>
#include <wctype.h>

#include "analysis/wildcard.h"

static unsigned char take_literal(const char **at)
{
    if (**at == '\\' && (*at)[1])
        ++*at;
    return (unsigned char)*(*at)++;
}

/* Reads a set from after its '['. Returns its end, or NULL if it has none. */
static const char *read_set(const char *at, unsigned char byte, bool *has_byte)
{
    bool is_negated = *at == '!' || *at == '^', is_listed = false;
    at += is_negated;
    for (const char *first = at; *at && (*at != ']' || at == first);) {
        char name[8];
        int length = 0;
        if (sscanf(at, "[:%7[a-z]:]%n", name, &length) == 1 && length) {
            is_listed |= byte < 0x80 && iswctype(byte, wctype(name));
            at += length;
            continue;
        }
        unsigned char low = take_literal(&at), high = low;
        if (at[0] == '-' && at[1] && at[1] != ']') {
            at++;
            high = take_literal(&at);
        }
        is_listed |= low <= byte && byte <= high;
    }
    *has_byte = is_listed != is_negated;
    return *at ? at + 1 : NULL;
}

/* The rest of the pattern, if its first item matches the byte. */
static const char *match_byte(const char *pattern, unsigned char byte)
{
    if (!*pattern || strcmp(pattern, "\\") == 0)
        return NULL;
    if (*pattern == '?')
        return pattern + 1;
    bool has_byte;
    const char *end = *pattern == '[' ? read_set(pattern + 1, byte, &has_byte) : NULL;
    if (end)
        return has_byte ? end : NULL;
    return take_literal(&pattern) == byte ? pattern : NULL;
}

bool wildcard_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if ((pattern = match_byte(pattern, (unsigned char)*text))) {
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == 0;
}
