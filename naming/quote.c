#include "naming/quote.h"

const char *quote_end(struct span text)
{
    if (!span_starts(text, "\""))
        return NULL;
    for (const char *at = text.at + 1; at < text.end; at++) {
        if (*at == '"')
            return at + 1;
        at += *at == '\\' && at + 1 < text.end;
    }
    return NULL;
}

static bool read_hex(const char *at, const char *end, size_t digits, unsigned *code)
{
    static const char alphabet[] = "0123456789abcdef";
    for (*code = 0; digits; digits--, at++) {
        const char *digit = at < end ? strchr(alphabet, *at | 0x20) : NULL;
        if (!digit)
            return false;
        *code = *code << 4 | (unsigned)(digit - alphabet);
    }
    return true;
}

size_t quote_take(struct span *rest, char bytes[3])
{
    bytes[0] = *rest->at++;
    if (bytes[0] != '\\' || !span_size(*rest))
        return 1;
    char kind = *rest->at;
    size_t digits = kind == 'x' ? 2 : kind == 'u' ? 4 : 0;
    unsigned code = kind == 'n' ? '\n' : kind == 't' ? '\t' : kind == 'r' ? '\r' : (unsigned)kind;
    if (digits ? !read_hex(rest->at + 1, rest->end, digits, &code) : !strchr("ntr\\\"", kind))
        return 1;
    rest->at += 1 + digits;
    size_t size = kind != 'u' || code < 0x80 ? 1 : code < 0x800 ? 2 : 3;
    for (size_t i = size - 1; i; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(size == 1 ? code : size == 2 ? 0xc0 | code : 0xe0 | code);
    return size;
}

bool quote_spells(struct span written, struct span text)
{
    if (span_equals(written, text))
        return true;
    bool is_quoted = quote_is_whole(written);
    written = (struct span){written.at + is_quoted, written.end - is_quoted};
    while (span_size(written) && span_size(text)) {
        char bytes[3] = {*written.at};
        size_t size = 1;
        if (!is_quoted && *written.at == *text.at)
            written.at++;
        else
            size = quote_take(&written, bytes);
        if (size > span_size(text) || memcmp(bytes, text.at, size) != 0)
            return false;
        text.at += size;
    }
    return !span_size(written) && !span_size(text);
}

const char *quote_find_outside(const char *line, const char *from, const char *wanted)
{
    for (struct span rest = span_of(from); span_size(rest);) {
        if (span_starts(rest, wanted))
            return rest.at;
        bool may_open = rest.at == line || strchr(" \t:>", rest.at[-1]);
        const char *end = may_open ? quote_end(rest) : NULL;
        rest.at = end ? end : rest.at + 1;
    }
    return NULL;
}
