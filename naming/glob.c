#include "naming/glob.h"

#include <wctype.h>

static unsigned char take_literal(struct span *pattern)
{
    if (*pattern->at == '\\' && span_size(*pattern) > 1)
        pattern->at++;
    return (unsigned char)*pattern->at++;
}

/* Removes "[:digit:]" or the like, if that comes next. */
static bool take_class(struct span *set, unsigned char byte, bool *is_listed)
{
    char name[8] = "";
    if (!span_starts(*set, "[:"))
        return false;
    struct span rest = {set->at + 2, set->end};
    for (size_t i = 0; i < sizeof name - 1 && span_size(rest) && *rest.at >= 'a'; i++)
        name[i] = *rest.at++;
    if (!span_starts(rest, ":]"))
        return false;
    *is_listed |= byte < 0x80 && iswctype(byte, wctype(name));
    set->at = rest.at + 2;
    return true;
}

/* Reads a set from after its '['. Returns its end, or NULL if it has none. */
static const char *read_set(struct span set, unsigned char byte, bool *has_byte)
{
    bool is_negated = span_starts(set, "!") || span_starts(set, "^"), is_listed = false;
    set.at += is_negated;
    for (const char *first = set.at; span_size(set) && (*set.at != ']' || set.at == first);) {
        if (take_class(&set, byte, &is_listed))
            continue;
        unsigned char low = take_literal(&set), high = low;
        if (span_size(set) > 1 && set.at[0] == '-' && set.at[1] != ']') {
            set.at++;
            high = take_literal(&set);
        }
        is_listed |= low <= byte && byte <= high;
    }
    *has_byte = is_listed != is_negated;
    return span_size(set) ? set.at + 1 : NULL;
}

/* Removes the pattern's first item, and says whether it matches the byte. */
static bool take_item(struct span *pattern, unsigned char byte)
{
    if (!span_size(*pattern) || span_equals(*pattern, span_of("\\")))
        return false;
    bool has_byte = true;
    const char *end = *pattern->at == '?' ? pattern->at + 1
                      : *pattern->at == '['
                          ? read_set((struct span){pattern->at + 1, pattern->end}, byte, &has_byte)
                          : NULL;
    if (!end)
        return take_literal(pattern) == byte;
    pattern->at = end;
    return has_byte;
}

bool glob_fits(struct span pattern, struct span text)
{
    if (span_equals(pattern, text))
        return true;
    const char *after_star = NULL, *retry = NULL;
    while (span_size(text)) {
        if (span_starts(pattern, "*")) {
            after_star = ++pattern.at;
            retry = text.at;
        } else if (take_item(&pattern, (unsigned char)*text.at)) {
            text.at++;
        } else if (after_star) {
            pattern.at = after_star;
            text.at = ++retry;
        } else {
            return false;
        }
    }
    while (span_starts(pattern, "*"))
        pattern.at++;
    return !span_size(pattern);
}

bool glob_fits_path(struct span pattern, struct span path)
{
    for (const char *at = path.at; at <= path.end; at++)
        if ((at == path.at || at[-1] == '/' || at[-1] == '\\') &&
            glob_fits(pattern, (struct span){at, path.end}))
            return true;
    return false;
}
