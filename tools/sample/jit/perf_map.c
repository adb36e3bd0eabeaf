/* A perf map is lines of "START SIZE name", with the numbers in hexadecimal. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "sample/jit/jit_formats.h"

static bool scan_hex(char **text, uint64_t *number)
{
    *text += strspn(*text, " \t");
    if (!isxdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoull(*text, text, 16);
    return !errno && (isblank((unsigned char)**text) || !**text);
}

static void take_line(struct jit_parser *parser, const uint8_t *bytes, size_t size)
{
    char line[JIT_NAME_LIMIT], *at = line;
    size = MIN(size, sizeof line - 1);
    while (size && isspace(bytes[size - 1]))
        size--;
    memcpy(line, bytes, size);
    line[size] = 0;
    if (!parser->has_begun && strncmp(line, "\xef\xbb\xbf", 3) == 0)
        at += 3;
    parser->has_begun = true;
    if (at == line + size)
        return;
    struct jit_entry entry = {0};
    if (!scan_hex(&at, &entry.address) || !scan_hex(&at, &entry.size) ||
        entry.address + entry.size < entry.address) {
        parser->fault = "a line is not \"START SIZE name\", with both numbers in hexadecimal";
        return;
    }
    entry.name = at + strspn(at, " \t");
    if (entry.size && *entry.name)
        parser->take(parser->context, &entry);
}

size_t perf_map_parse(struct jit_parser *parser, const uint8_t *bytes, size_t size, bool is_end)
{
    size_t done = 0;
    while (done < size) {
        const uint8_t *newline = memchr(bytes + done, '\n', size - done);
        size_t length = newline ? (size_t)(newline - bytes) + 1 - done : size - done;
        if (!newline && !is_end && length < JIT_NAME_LIMIT)
            break;
        if (!parser->is_in_long_line)
            take_line(parser, bytes + done, length - (newline != NULL));
        parser->is_in_long_line = !newline;
        done += length;
    }
    return done;
}
