#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"

struct character {
    uint32_t code; /* the byte itself if it is not valid */
    uint32_t size;
    bool valid;
};

static struct character decode(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *at = (const uint8_t *)text;
    struct character byte = {*at, 1, *at < 0x80};
    if (*at < 0xc2 || *at > 0xf4)
        return byte;
    uint32_t size = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    uint32_t code = *at & (0x7fu >> size);
    for (uint32_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return byte;
        code = code << 6 | (at[i] & 0x3f);
    }
    if (code < least[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return byte;
    return (struct character){code, size, true};
}

/* C0 and C1 controls, line separators, and the marks that reorder what follows them. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void text_write_json(FILE *out, const char *text)
{
    putc('"', out);
    const char *unwritten = text;
    for (struct character next; *text; text += next.size) {
        next = decode(text);
        bool quoted = next.code == '"' || next.code == '\\';
        if (next.valid && !quoted && next.code != '<' && !is_control(next.code))
            continue;
        fwrite(unwritten, 1, (size_t)(text - unwritten), out);
        fprintf(out, !next.valid ? "\\\\x%02x" : quoted ? "\\%c" : "\\u%04x", next.code);
        unwritten = text + next.size;
    }
    fputs(unwritten, out);
    putc('"', out);
}

char *text_printable(const char *text)
{
    struct bytes result = {0};
    for (struct character next; *text; text += next.size) {
        next = decode(text);
        if (next.valid && !is_control(next.code)) {
            bytes_add(&result, text, next.size);
            continue;
        }
        char escape[16];
        if (next.code == '\n' || next.code == '\t' || next.code == '\r')
            sprintf(escape, "\\%c", next.code == '\n' ? 'n' : next.code == '\t' ? 't' : 'r');
        else
            sprintf(escape, next.size == 1 ? "\\x%02x" : "\\u%04x", next.code);
        bytes_add(&result, escape, strlen(escape));
    }
    bytes_add_text(&result, "");
    return (char *)result.items;
}

void text_write_printable(FILE *out, const char *text)
{
    char *escaped = text_printable(text);
    fputs(escaped, out);
    free(escaped);
}

void text_write_csv(FILE *out, const char *text)
{
    char *cell = text_printable(text);
    char first = cell[strspn(cell, " ")];
    /* A semicolon separates cells where the comma is the decimal mark. */
    bool quoted = strpbrk(cell, "\",;");
    if (quoted)
        putc('"', out);
    if (first && strchr("=+-@", first))
        putc('\'', out);
    for (const char *at = cell; *at; at++) {
        if (*at == '"')
            putc('"', out);
        putc(*at, out);
    }
    if (quoted)
        putc('"', out);
    free(cell);
}

static void add_shell_word(struct bytes *line, const char *text)
{
    static const char safe[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (*text && !text[strspn(text, safe)]) {
        bytes_add(line, text, strlen(text));
        return;
    }
    bytes_add(line, "'", 1);
    for (; *text; text++)
        bytes_add(line, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
    bytes_add(line, "'", 1);
}

char *text_shell_line(const char *const *words, size_t count)
{
    struct bytes line = {0};
    for (size_t i = 0; i < count; i++) {
        if (i)
            bytes_add(&line, " ", 1);
        add_shell_word(&line, words[i]);
    }
    bytes_add_text(&line, "");
    return (char *)line.items;
}

char *text_shell_word(const char *text)
{
    return text_shell_line(&text, 1);
}

/* Combining marks take no column; East Asian scripts and emoji take two. wcwidth() would tie the
 * layout to the locale, and Windows has none. */
static size_t columns_of(uint32_t code)
{
    static const uint32_t wide[][2] = {{0x1100, 0x115f},   {0x2e80, 0xa4cf},  {0xac00, 0xd7a3},
                                       {0xf900, 0xfaff},   {0xfe30, 0xfe6f},  {0xff00, 0xff60},
                                       {0x1f300, 0x1faff}, {0x20000, 0x3fffd}};
    if (code < 0x1100)
        return code < 0x300 || code > 0x36f;
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        if (code >= wide[i][0] && code <= wide[i][1])
            return 2;
    return 1;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (struct character next; *text; text += next.size) {
        next = decode(text);
        width += columns_of(next.code);
    }
    return width;
}

void text_shorten(char *text, size_t width)
{
    size_t total = text_width(text);
    if (total <= width)
        return;
    /* A path says most at its end, and a name at its start. */
    size_t tail_width = (width - 3) * (*text == '/' ? 3 : 1) / 4,
           head_width = width - 3 - tail_width;
    char *head_end = text, *at = text;
    for (size_t passed = 0; total - passed > tail_width;) {
        struct character next = decode(at);
        passed += columns_of(next.code);
        at += next.size;
        if (passed <= head_width)
            head_end = at;
    }
    memset(head_end, '.', 3);
    memmove(head_end + 3, at, strlen(at) + 1);
}

char *text_trimmed(const char *text, size_t length)
{
    size_t start = MIN(strspn(text, " \t"), length);
    while (length > start && strchr(" \t", text[length - 1]))
        length--;
    return memory_text(text + start, length - start);
}

const char *text_base_name(const char *path)
{
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            path = at + 1;
    return path;
}

struct number_text text_count(uint64_t count)
{
    struct number_text result = {{0}};
    char digits[24], *to = result.text;
    int length = sprintf(digits, "%" PRIu64, count);
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *to++ = ',';
        *to++ = digits[i];
    }
    return result;
}

/* Three significant digits, in the first of four units, each 1000 times the last, that fits. */
static struct number_text scaled(double value, const char *const units[4])
{
    struct number_text result;
    int unit = 0;
    for (; value >= 999.5 && unit < 3; unit++)
        value /= 1000;
    int decimals = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, units[unit]);
    return result;
}

struct number_text text_duration(double ns)
{
    return scaled(ns, (const char *const[]){"ns", "us", "ms", "s"});
}

struct number_text text_size(uint64_t bytes)
{
    return scaled((double)bytes, (const char *const[]){"bytes", "kB", "MB", "GB"});
}

bool text_read_count(const char *text, uint64_t *count)
{
    *count = 0;
    size_t length = strlen(text);
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 4 == 0 && strchr(",_'", text[i]))
            continue;
        if (text[i] < '0' || text[i] > '9' || __builtin_mul_overflow(*count, 10, count) ||
            __builtin_add_overflow(*count, text[i] - '0', count))
            return false;
    }
    return length > 0;
}
